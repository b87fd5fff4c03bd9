#include "engine/explain_gpu.h"

#include <fmt/format.h>

#include "engine/obstacles.h"

namespace skein::engine {
namespace {

constexpr const char* kUnknownWrites = "whatever it changes is copied to the GPU when that is next needed there";

bool is_between(const Rule& rule) { return rule.analysis().gpu_rule()->where() == GpuRule::Where::between; }

}  // namespace

// The first tick leaves everything where later ones find it.
GpuExplanation::GpuExplanation(Context& context, const Plan& tick, const Plan& metrics)
    : world_(context.world()), uses_gpu_(context.options.gpu != GpuUse::none) {
  constexpr int kTicks = 2;
  for (int i = 0; uses_gpu_ && i < kTicks; ++i) {
    if (context.runtime.agenda.any_minds()) copies_for_minds_ = take_turn({.everything = true}, false);
    for (const Plan* plan : {&tick, &metrics}) {
      for (const Rule* rule : plan->rules()) {
        schedule::Access access = rule->analysis().access();
        const bool on_gpu = rule->analysis().is_for_gpu();
        access.everything = access.everything && !on_gpu;
        if (!is_between(*rule)) copies_[rule] = take_turn(access, on_gpu);
      }
    }
  }
}

std::vector<std::string> GpuExplanation::take_turn(const schedule::Access& access, bool on_gpu) {
  const schedule::Access whole = with_whole_kinds(world_, access);
  std::set<int>& only_here = on_gpu ? only_on_gpu_ : only_at_home_;
  std::set<int>& only_there = on_gpu ? only_at_home_ : only_on_gpu_;
  std::vector<std::string> copied;
  for (const int resource : whole.reads) {
    const bool is_copied = only_there.erase(resource) > 0;
    const char* part = world_.field_of(resource) == nullptr ? "'s ids" : "";
    if (is_copied) copied.push_back(world_.name_of(resource) + part);
  }
  only_here.insert(whole.writes.begin(), whole.writes.end());

  std::vector<std::string> lines{"copies nothing"};
  if (!copied.empty())
    lines = {fmt::format("copies {} the GPU each tick: {}", on_gpu ? "to" : "from", fmt::join(copied, ", "))};
  if (access.everything) lines.emplace_back(kUnknownWrites);
  return lines;
}

std::vector<std::string> GpuExplanation::lines_for(const Rule& rule) const {
  if (!uses_gpu_) return {};
  if (is_between(rule)) return {"takes its totals where their fields are, and copies nothing"};
  std::vector<std::string> lines{"runs on the GPU"};
  if (!rule.analysis().is_for_gpu()) {
    lower::NotCompiled obstacle = rule.analysis().gpu_rule()->obstacle();
    const size_t end_of_line = obstacle.reason.find('\n');
    const std::string way_out = end_of_line == std::string::npos ? "" : obstacle.reason.substr(end_of_line + 1);
    obstacle.reason = obstacle.reason.substr(0, end_of_line);
    lines = {"runs on the CPU: " + (obstacle.place.file.empty() ? obstacle.reason : with_place(obstacle))};
    if (!way_out.empty()) lines.push_back("  " + way_out);
  }
  const auto copies = copies_.find(&rule);
  if (copies != copies_.end()) lines.insert(lines.end(), copies->second.begin(), copies->second.end());
  return lines;
}

std::vector<std::string> GpuExplanation::lines_for_minds() const {
  if (!uses_gpu_) return {};
  std::vector<std::string> lines{"minds run on the CPU, and may read anything"};
  lines.insert(lines.end(), copies_for_minds_.begin(), copies_for_minds_.end());
  return lines;
}

}  // namespace skein::engine
