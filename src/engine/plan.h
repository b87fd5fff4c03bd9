#pragma once

#include "engine/rule.h"

namespace skein::engine {

/// Rules that act as if they ran one after another. Those that cannot tell the difference run side by side.
class Plan {
 public:
  void add(Rule& rule) { rules_.push_back(&rule); }
  [[nodiscard]] std::span<Rule* const> rules() const { return rules_; }

  /// Runs those that are due.
  void run() { run_those(&Rule::is_due); }
  /// Runs those that `is_wanted`, which is asked of each in order, once any Lua before it has run.
  void run_those(const std::function<bool(Rule&)>& is_wanted);

 private:
  std::vector<Rule*> rules_;
  std::vector<Rule*> batch_;  ///< Rules that are ready, need no Lua, and have yet to run.
};

/// Which of some rules wait for which.
[[nodiscard]] schedule::TaskGraph graph_of(std::span<Rule* const> rules);

/// The modules of setup and of a tick, as text or for Graphviz.
[[nodiscard]] std::string explain(Context& context, const Plan& setup, const Plan& tick, const Plan& metrics,
                                  bool graphviz);

}  // namespace skein::engine
