#pragma once

#include <chrono>
#include <deque>
#include <string>

#include "engine/simulation.h"

namespace skein::live {

/// Reads the agents that pages are inspecting after each tick, so that it knows their last values when they die.
/// It takes a small share of the time, and so skips ticks where they come very quickly.
class Vigil {
 public:
  /// Watches this agent for a while, and gives what it knows as JSON: null, or the `values` that it had at tick
  /// `alive`, and the first tick at which it was seen to be `dead`.
  [[nodiscard]] std::string fate_of(engine::Simulation& simulation, const std::string& agent);
  void after_tick(engine::Simulation& simulation);
  /// For when the run has jumped.
  void forget() { watched_.clear(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Watched {
    std::string agent;
    std::string values;
    int64_t alive = 0;
    std::optional<int64_t> dead;
    int looks_unasked = 0;
  };

  static void look(engine::Simulation& simulation, Watched& watched);

  std::deque<Watched> watched_;
  Clock::time_point rested_at_;
};

}  // namespace skein::live
