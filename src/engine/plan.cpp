#include "engine/plan.h"

#include "world/parallel.h"

namespace skein::engine {
namespace {

// By what the rules took last time. Less work than this is done before another thread would have woken.
bool is_worth_sharing(std::span<Rule* const> rules) {
  constexpr double kLeastSharedMs = 0.05;
  double total_ms = 0;
  double longest_ms = 0;
  for (const Rule* rule : rules) {
    total_ms += rule->last_ms;
    longest_ms = std::max(longest_ms, rule->last_ms);
  }
  return total_ms - longest_ms > kLeastSharedMs || world::always_splits();
}

void run_batch(std::span<Rule* const> rules) {
  if (rules.size() > 1 && is_worth_sharing(rules) && world::thread_count() > 1) {
    const schedule::TaskGraph graph = graph_of(rules);
    if (graph.has_width()) {
      graph.run([&](size_t job) { rules[job]->run(); });
      return;
    }
  }
  for (Rule* rule : rules) rule->run();
}

}  // namespace

schedule::TaskGraph graph_of(std::span<Rule* const> rules) {
  std::vector<const schedule::Access*> jobs;
  for (const Rule* rule : rules) jobs.push_back(&rule->analysis().access());
  return schedule::TaskGraph(jobs);
}

// Lua may change what later rules have captured, so a rule that needs it ends a batch.
void Plan::run_those(const std::function<bool(Rule&)>& is_wanted) {
  batch_.clear();
  for (Rule* rule : rules_) {
    if (!is_wanted(*rule)) continue;
    rule->prepare();
    if (!rule->runs_alone()) {
      batch_.push_back(rule);
      continue;
    }
    run_batch(batch_);
    batch_.clear();
    rule->run();
  }
  run_batch(batch_);
}

}  // namespace skein::engine
