#pragma once

#include "engine/context.h"
#include "engine/metric_watch.h"

namespace skein::engine {

/// Runs a rule on LuaJIT, which can run anything, and so leaves no rows to another.
/// Threads: only the one that runs Lua, while nothing else uses the world.
class LuaExecutor final : public Executor {
 public:
  LuaExecutor(Context& context, const script::RuleInfo& rule)
      : context_(context), rule_(rule), log_(&context.script.worker.log), metric_watch_(context, rule) {}

  [[nodiscard]] bool needs_id_order() const override { return true; }
  [[nodiscard]] Outcome run(int64_t key, Rows rows) override;
  /// Gives some agents their turns, between others that a kernel runs. The next `run` includes what they touch.
  void run_between(int64_t key, Rows rows) { context_.script.interpret(rule_, key, {rows.list, rows.count}); }
  [[nodiscard]] std::optional<Place> place_of(int32_t site) const override;

 private:
  Context& context_;
  const script::RuleInfo& rule_;
  world::EffectLog* const log_;
  std::vector<Touch> touches_;
  MetricWatch metric_watch_;
};

}  // namespace skein::engine
