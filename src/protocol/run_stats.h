#pragma once

#include <cstdint>

namespace skein::protocol {

/// Percentiles of the milliseconds that a tick takes, from its commands to the handing over of its frame, less any
/// compiling. Each is right to within half a percent.
struct TickTimes {
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double max = 0;
};

/// How a run is going.
struct RunStats {
  int64_t tick = 0;
  double rate = 0;       ///< Ticks a second asked for; 0 is flat out.
  int64_t overruns = 0;  ///< Ticks that took longer than the period.
  double run_ms = 0;     ///< Setup and ticks, less compiling and resting.
  double held_ms = 0;    ///< The part of `run_ms` spent waiting for a full backlog or, in lockstep, for observers.
  TickTimes tick_ms;
};

}  // namespace skein::protocol
