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
  bool paused = false;           ///< At the start.
  bool goes_on = false;          ///< Another Runner takes over at `ticks`, so that is not the run's last.
  bool set_up = true;            ///< False goes on from where the simulation is, passing over the script's past.
  /// Commands known beforehand. One from a file that is wrong for the model (not merely late for its agent) ends the
  /// run with a Fault at its line; any other command fails alone.
  std::vector<protocol::Command> script;
  size_t inbox_capacity = 1024;  ///< For the next tick, and again for all later ones.
  /// Called on the tick's thread with each command that fails alone.
  OnOutcome on_failed_command;
  /// Called on the tick's thread after setup and each tick, with its commands, before the run can be finished.
  std::function<void(const std::vector<protocol::Outcome>&)> after_tick;
  /// Called on the tick's thread after setup and each tick. If it throws, the run ends and no observer gets that tick.
  std::function<void()> before_publishing;
};

/// Drives one simulation: commands in, ticks at a pace, frames out.
/// Order:    a tick's commands are the script's, then the inbox's as they came.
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

  /// Puts a command in the inbox. If it is accepted, `done` is called once on the tick's thread: when the command
  /// has been tried, or with an error if the run ends first.
  [[nodiscard]] Admission submit(protocol::Command command, OnOutcome done = {});

  /// Has `job` run between ticks, soon even if the run is paused or slowly paced, or here and now if it has ended.
  /// The job must not throw, nor change the world. False if `inbox_capacity` jobs are waiting already.
  [[nodiscard]] bool post(std::function<void(Simulation&)> job);
  /// As `post`, but waits for the job and throws what it throws. Not for observers or the tick's thread.
  void between_ticks(const std::function<void(Simulation&)>& job);

  void set_paused(bool paused);
  /// Pauses after so many more ticks.
  void step(int64_t ticks = 1);
  void set_rate(double ticks_a_second);
  /// Offers the present tick again to the observers that want the newest, as when a viewer joins a paused run.
  void refresh();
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
