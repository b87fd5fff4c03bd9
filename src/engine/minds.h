#pragma once

#include "engine/wave.h"

namespace skein::engine {

/// Where minds come into a tick. It has each of their steps taken by a kernel, or else by LuaJIT.
/// Threads: only the one that runs Lua.
class MindRunner {
 public:
  explicit MindRunner(Context& context) : compiler(context), context_(context) {}

  MindCompiler compiler;

  /// Gives this tick's turns.
  void take_turns();
  /// Ends a rule that `concerns_minds`, before it is published: delivers its orders, and ends the minds of the dead
  /// while their fields can still be read.
  void tell(std::span<const Outcome> outcomes);
  /// Forgets all that a fault has left half done.
  void drop();

 private:
  [[nodiscard]] minds::Round::Keys keys() const;
  [[nodiscard]] StepRunner::Result take_steps_from_timers(const CompiledMinds& kernel);
  void take_compiled_step(minds::Step step);
  /// True if it has stopped at a wave.
  bool take_steps();
  void publish_all();
  void finish();

  Context& context_;
  StepRunner runner_{context_.script.worker};
  Wave wave_{context_, compiler, runner_};
};

/// Whether a rule that does this may give orders, kill an agent that has a mind, or make a circle of leaders.
/// Any thread may call it.
[[nodiscard]] bool concerns_minds(Context& context, std::span<const Touch> touches);

}  // namespace skein::engine
