#pragma once

#include "engine/analysis.h"
#include "engine/commit.h"
#include "engine/lua_executor.h"
#include "engine/row_chooser.h"

namespace skein::engine {

/// A module, a setup step or a metric. Each pass of it has three steps: rows are chosen, an executor runs them, and
/// what they did is committed. Its analysis says which executor that is.
/// Failure: whatever analyses or runs it throws a Fault that names it.
class Rule {
 public:
  Rule(Context& context, script::RuleInfo info, AccessCheck check);

  const script::RuleInfo info;
  std::optional<double> value;  ///< A metric's last.
  double total_ms = 0;
  double last_ms = 0;

  /// Checks it against what it has captured so far. Only the thread that runs Lua may call this or `prepare`.
  void analyse_after_loading();
  /// The same once it has another function, or has failed. It throws no Fault: `prepare` will find any again.
  void analyse_afresh() { analysis_.begin_again(); }
  /// Brings its analysis and its code up to date, just before it runs.
  void prepare();
  /// Any thread may call it, unless it runs alone.
  void run();
  [[nodiscard]] bool runs_alone() const { return analysis_.needs_lua() || analysis_.concerns_minds() || context_.gpu; }

  [[nodiscard]] bool is_due() const { return info.stagger || info.every == 1 || context_.tick() % info.every == 0; }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }

 private:
  template <class Work>
  void naming_faults(Work work);
  [[nodiscard]] Executor& choose_executor();
  [[nodiscard]] Rows alternate(int64_t key, Rows left, Outcome& compiled);
  [[nodiscard]] int64_t key_of(int pass) const;
  /// Nothing if the CPU must run the pass. Otherwise whether it changed anything, if it is to run until stable.
  [[nodiscard]] std::optional<bool> try_on_gpu(int pass);
  void prepare_cpu();
  void run_pass(int pass);
  void run_until_stable();

  Context& context_;
  const uint64_t name_hash_;
  Analysis analysis_;
  RowChooser chooser_;
  LuaExecutor lua_;
  Commit commit_;
};

}  // namespace skein::engine
