#pragma once

#include "engine/access_check.h"
#include "engine/compiled_rule.h"
#include "schedule/task_graph.h"

namespace skein::engine {

/// A module, a setup step or a metric: decides how it runs, and runs it. Its faults name it.
class Rule {
 public:
  Rule(Context& context, script::RuleInfo info, AccessCheck check);

  const script::RuleInfo info;
  std::optional<double> value;  ///< A metric's last.
  double total_ms = 0, last_ms = 0;

  /// Checks it against what it has captured so far. Only the thread that runs Lua may call this or `prepare`.
  void analyse_after_loading();
  /// Brings its analysis and its code up to date, just before it runs.
  void prepare();
  /// Any thread may call it, unless it needs Lua.
  void run();

  [[nodiscard]] bool is_due() const {
    return info.stagger || info.every == 1 || int64_t(context_.runtime.tick) % info.every == 0;
  }
  [[nodiscard]] bool is_compiled() const { return analysis_ && context_.options.compile && info.compiled != false; }
  [[nodiscard]] bool needs_lua() const { return !is_compiled() || analysis_->may_hand_over(); }
  /// Whether minds may have to hear of what it did, which takes Lua.
  [[nodiscard]] bool concerns_minds() const { return concerns_minds_; }
  /// Null if the compiler cannot follow it.
  [[nodiscard]] const CompiledRule* analysis() const { return analysis_.get(); }
  [[nodiscard]] const ir::NotCompiled& obstacle() const { return obstacle_; }
  [[nodiscard]] const schedule::Access& access() const { return access_; }

 private:
  template <class Work>
  void named(Work work);
  void analyse();
  void find_access();
  void report_obstacle();
  void warn(std::string_view verdict, const ir::NotCompiled& obstacle);
  [[nodiscard]] bool arranges() const;
  void choose_rows(int64_t key);
  void hand_over(int64_t key, std::span<const int32_t> rows);
  void run_compiled(int64_t key);
  void run_pass(int pass);
  void apply_effects(int64_t key);
  void run_until_stable();

  Context& context_;
  const AccessCheck check_;
  world::Kind* const kind_;
  const uint64_t name_hash_;
  std::unique_ptr<CompiledRule> analysis_;
  ir::NotCompiled obstacle_;
  schedule::Access access_;
  uint64_t analysed_epoch_ = 0;
  bool given_up_ = false, concerns_minds_ = false, warned_ = false;
  int kernels_made_ = 0;
  std::vector<int32_t> rows_;
  std::vector<world::EffectLog*> logs_;
};

}  // namespace skein::engine
