#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/simulation.h"
#include "protocol/run_stats.h"

namespace skein::run {

/// What there is to say of a run that ended well.
struct Summary {
  std::shared_ptr<const protocol::Frame> last;  ///< With its hash, and no fields.
  int64_t first_tick = 0;                       ///< Where it started, if from a save.
  uint64_t seed = 0;
  double compile_ms = 0;
  protocol::RunStats stats;  ///< Of the last stretch of ticks.
  /// What `resume` took to get back to the recorded run, less compiling.
  std::optional<double> replay_ms;
  double total_ms = 0;  ///< Of all stretches, and the getting back.
};

[[nodiscard]] inline Summary summarise(engine::Simulation& simulation, const protocol::RunStats& stats) {
  return {.last = simulation.frame({.hash = true}),
          .seed = simulation.seed(),
          .compile_ms = simulation.compile_ms(),
          .stats = stats,
          .total_ms = stats.run_ms};
}

}  // namespace skein::run
