#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "engine/simulation.h"
#include "protocol/command.h"

namespace skein::run {

/// Shows that a run can be rolled back: after each tick it goes back so many, runs them again and compares. The run
/// then goes on from the second time, so whatever a restore loses also shows in its outputs.
/// Lifetime: the simulation outlives it.
class RollbackCheck {
 public:
  RollbackCheck(engine::Simulation& simulation, int64_t depth) : simulation_(simulation), depth_(depth) {}

  /// Call it at the first tick and after each other. Throws a Fault that says what differs or cannot be saved.
  void after_tick(const std::vector<protocol::Outcome>& commands);

 private:
  struct Tick {
    std::vector<protocol::Command> commands;
    std::shared_ptr<const engine::Snapshot> snapshot;
    uint64_t state_hash = 0;
  };

  void compare_with(const Tick& first_time, int64_t gone_back_to);

  engine::Simulation& simulation_;
  const int64_t depth_;
  std::deque<Tick> ticks_;  // The latest, oldest first.
};

}  // namespace skein::run
