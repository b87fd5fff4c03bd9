#include "kernels/cache.h"

#include <fmt/core.h>

#include "base/fault.h"
#include "kernels/disk_cache.h"

namespace skein::kernels {

std::string name_of(const ir::Kernel& kernel, Target target) {
  return name_for(fmt::format("{} {} {}", target.lanes, target.dense, to_text(kernel)));
}

Entry Cache::find_packed(const std::string& name) const {
  for (const auto& [file, library] : libraries_) {
    std::string why_not;
    if (void* const found = library.symbol(name.c_str(), why_not)) return reinterpret_cast<Entry>(found);
  }
  return nullptr;
}

Code Cache::code_for(const ir::Kernel& kernel, Target target) {
  const std::string name = name_of(kernel, target);
  const std::scoped_lock lock(mutex_);
  if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second;

  Entry entry = find_packed(name);
  if (entry == nullptr && back_end_ == nullptr) return {};
  const ir::Spreads spreads = ir::find_spreads(kernel, target.dense);
  if (entry == nullptr) {
    const auto generate = [&] {
      ++generated_;
      return back_end_->generate(kernel, spreads, target, name);
    };
    entry = back_end_->load(through_disk(back_end_->identity(), name, generate), name);
  }
  const Code code{entry, spreads.memo_words};
  loaded_[name] = code;
  return code;
}

void Cache::add_library(const std::string& file) {
  const std::scoped_lock lock(mutex_);
  const platform::OptionalLibrary library(file.c_str());
  if (!library.error().empty()) throw Fault("cannot load the pack's kernels: " + library.error(), {file});
  libraries_.try_emplace(file, library);
}

bool Cache::has_libraries() {
  const std::scoped_lock lock(mutex_);
  return !libraries_.empty();
}

}  // namespace skein::kernels
