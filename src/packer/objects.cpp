#include "packer/objects.h"

#include <future>
#include <vector>

#include "kernels/disk_cache.h"

namespace skein::packer {
namespace {

void add_to(Objects::OfSet& objects, const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target) {
  if (target.lanes > 1) target.lanes = objects.set.lanes;
  const std::string name = kernels::name_of(kernel, target);
  const auto generate = [&] { return objects.generator.generate(kernel, spreads, target, name); };
  objects.by_name[name] = kernels::through_disk(objects.generator.identity(), name, generate);
}

}  // namespace

Objects::Objects(std::string_view family) {
  for (const platform::InstructionSet& set : platform::instruction_sets())
    if (set.family == family) sets_.emplace_back(set);
}

void Objects::add(const ir::Kernel& kernel, kernels::Target target) {
  const std::scoped_lock lock(mutex_);
  const bool is_new = added_.insert(kernels::name_of(kernel, target)).second;
  if (!is_new) return;

  const ir::Spreads spreads = ir::find_spreads(kernel, target.dense);
  std::vector<std::future<void>> jobs;
  for (OfSet& objects : sets_)
    jobs.push_back(std::async(std::launch::async, [&] { add_to(objects, kernel, spreads, target); }));
  for (std::future<void>& job : jobs) job.get();
}

}  // namespace skein::packer
