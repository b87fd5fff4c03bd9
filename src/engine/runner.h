#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/inbox.h"
#include "engine/simulation.h"
#include "protocol/observer.h"
#include "protocol/run_stats.h"

namespace skein::engine {

struct RunPlan {
  std::optional<int64_t> ticks;  ///< The tick to stop at.
  double rate = 0;               ///< Ticks a second; 0 is flat out.
  bool lockstep = false;         ///< Each tick waits for every observer.
  bool goes_on = false;          ///< Another Runner takes over at `ticks`, so that is not the run's last.
  bool set_up = true;            ///< False goes on from where the simulation is, passing over the script's past.
  /// Commands known beforehand. One from a file that is wrong for the model (not merely late for its agent) ends the
  /// run with a Fault at its line; any other command fails alone.
  std::vector<protocol::Command> script;
  /// Called on the tick's thread with each command that fails alone.
  OnOutcome on_failed_command;
  /// Called on the tick's thread after setup and each tick, with its commands, before the run can be finished.
  std::function<void(const std::vector<protocol::Outcome>&)> after_tick;
  /// Called on the tick's thread after setup and each tick. If it throws, the run ends and no observer gets that tick.
  std::function<void()> before_publishing;
};

/// Drives one simulation: a script's commands in, ticks at a pace, frames out.
/// Threads:  `attach` and `run` on one; the rest from any, before, during and after `run`.
/// Lifetime: the simulation and the observers outlive it, and it outlives `run`.
class Runner {
 public:
  Runner(Simulation& simulation, RunPlan plan);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  /// Call before `run`.
  void attach(protocol::Observer& observer);

  /// Sets up, then ticks until the plan's last tick, `sk.stop` or `stop`. Call it once.
  /// Every observer has finished when it returns, and also when it throws the model's Fault or an observer's error.
  void run();

  /// Ends the run after the tick that is under way. To end that tick too, call `Simulation::interrupt`.
  void stop();

  [[nodiscard]] protocol::RunStats stats() const;
  /// Whether the last tick is over, though observers may still be at work.
  [[nodiscard]] bool is_past_last_tick() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace skein::engine
