#pragma once

#include <atomic>
#include <list>

#include "engine/channel.h"
#include "live/edition.h"
#include "run/outputs.h"

namespace skein::live {

/// The files that the command line asks for, for one unbroken stretch of one future.
/// Threads: the tick's.
/// Failure: throws Fault or UsageError. Only `abandon` may follow.
class Writer {
 public:
  /// Checks every name and file, and touches none. The stage is kept loaded until the writer has gone.
  Writer(run::Request request, std::shared_ptr<Stage> stage, std::vector<protocol::Command> script);

  /// Whether it got far enough to touch its files.
  [[nodiscard]] bool has_written() const { return outputs_.have_begun(); }
  /// Call it with the tick that the stretch starts at, and after each one. Returns how long that held the tick back.
  std::chrono::nanoseconds write(const std::vector<protocol::Outcome>& commands);
  /// The simulation must be at the last tick that was written.
  void close();
  /// For a run that has failed. The files keep the ticks that were whole.
  void abandon();

 private:
  [[nodiscard]] std::exception_ptr close_channels(engine::Simulation* if_sound);

  const run::Request request_;
  const std::shared_ptr<Stage> stage_;
  const std::vector<protocol::Command> script_;
  run::Outputs outputs_;
  std::atomic<bool> has_failed_{false};
  std::list<engine::Channel> channels_;
};

}  // namespace skein::live
