#include "engine/plan.h"

#include "world/parallel.h"

namespace skein::engine {

schedule::TaskGraph graph_of(std::span<Rule* const> rules) {
  std::vector<const schedule::Access*> jobs;
  for (const Rule* rule : rules) jobs.push_back(&rule->access());
  return schedule::TaskGraph(jobs);
}

void Plan::run_batch() {
  // Less than this, by what the rules took last time, is done before another thread would have woken.
  constexpr double kLeastSharedMs = 0.05;
  double total_ms = 0, longest_ms = 0;
  for (const Rule* rule : batch_) total_ms += rule->last_ms, longest_ms = std::max(longest_ms, rule->last_ms);
  if (total_ms - longest_ms > kLeastSharedMs && world::thread_count() > 1) {
    if (const schedule::TaskGraph graph = graph_of(batch_); graph.has_width()) {
      graph.run([&](size_t job) { batch_[job]->run(); });
      batch_.clear();
    }
  }
  for (Rule* rule : batch_) rule->run();
  batch_.clear();
}

// Lua may change what later rules have captured, so a rule that needs it ends a batch.
void Plan::run() {
  for (Rule* rule : rules_) {
    if (!rule->is_due()) continue;
    rule->prepare();
    if (!rule->needs_lua() && !rule->concerns_minds()) {
      batch_.push_back(rule);
      continue;
    }
    run_batch();
    rule->run();
  }
  run_batch();
}

}  // namespace skein::engine
