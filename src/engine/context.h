#pragma once

#include <chrono>

#include "engine/executor.h"
#include "engine/simulation.h"
#include "engine/warnings.h"
#include "kernels/launch.h"
#include "script/script.h"

namespace skein::gpu {
struct Gpu;
}

namespace skein::engine {

using Clock = std::chrono::steady_clock;

inline double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// "bird/17"
[[nodiscard]] std::string agent_name(const world::Kind& kind, double id);

class MindRunner;

/// What all the rules of one simulation share.
struct Context {
  /// Throws Fault if SKEIN_LANES or SKEIN_SPLIT makes no sense, a GPU is asked for and there is none, or a pack is
  /// refused.
  explicit Context(Options given);
  Context(const Context&) = delete;
  ~Context();

  [[nodiscard]] world::World& world() { return runtime.world; }
  [[nodiscard]] int64_t tick() const { return int64_t(runtime.tick); }
  /// Null for a rule that runs once.
  [[nodiscard]] world::Kind* kind_of(const script::RuleInfo& rule) {
    return rule.kind < 0 ? nullptr : world().kinds[rule.kind].get();
  }

  [[nodiscard]] std::string halt_cause() const;
  /// Throws Fault if the run has been told to stop.
  void stop_if_halted() const {
    if (runtime.halt != runtime::Halt::none) throw Fault(halt_cause());
  }
  /// What Lua has touched since this was last called.
  [[nodiscard]] std::vector<Touch> take_lua_touches();
  /// Has those count as Lua's.
  void add_touches(std::span<const Touch> touches);
  /// Tells the indexes that they are out of date, ahead of `publish`. The dead keep their rows.
  void raise_versions(std::span<const Touch> touches);
  /// Where there is a GPU, these must come before the CPU reads or writes any column: see gpu::Mirror.
  void bring_home(int resource);
  void bring_all_home();

  /// Its `run` is null if there is no compiler, and no pack has it.
  [[nodiscard]] kernels::Code code_for(const ir::Kernel& kernel, kernels::Target target) const;
  /// Says that something runs on LuaJIT for that reason.
  void warn_of_missing_kernel(const std::string& title, const Place& place);

  Options options;
  Warnings warnings;
  runtime::Runtime runtime;
  const std::unique_ptr<gpu::Gpu> gpu;  ///< Null unless the run uses one.
  script::Sources sources;
  std::map<std::string, const std::optional<double>*> metrics;  ///< Where each one's last value is.
  bool reads_metrics = false;                                   ///< Whether Lua has asked for one of those.
  double compile_ms = 0;
  double minds_ms = 0;
  script::Script script;
  const std::unique_ptr<MindRunner> minds;
};

}  // namespace skein::engine
