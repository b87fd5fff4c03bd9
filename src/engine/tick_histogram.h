#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "protocol/run_stats.h"

namespace skein::engine {

/// Percentiles of any number of durations, in fixed memory: 128 buckets to each doubling.
/// A duration is cut down to its top eight bits, like a floating-point number. Its bucket is the count of bits dropped,
/// times 128, plus what is left; so longer durations have later buckets, and none is wider than 1/128 of its value.
/// Threads: one adds; any may read meanwhile.
class TickHistogram {
 public:
  void add(std::chrono::nanoseconds duration);
  [[nodiscard]] protocol::TickTimes times() const;

 private:
  static constexpr unsigned kFineBits = 7;
  std::array<std::atomic<uint64_t>, size_t{64 - kFineBits} << kFineBits> counts_{};
  std::atomic<uint64_t> longest_{0};
};

}  // namespace skein::engine
