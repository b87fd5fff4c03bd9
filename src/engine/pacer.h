#pragma once

#include <algorithm>
#include <chrono>

namespace skein::engine {

/// Says when each tick is due. Lateness does not add up: it is made good by running ticks back to back, but only
/// `kMostBehind` of them, so that a stall is not followed by a long rush.
class Pacer {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr int kMostBehind = 4;

  /// The next tick is due one period from `now`. A rate of 0 is flat out.
  void restart(double rate, Clock::time_point now) {
    constexpr double kLongestSeconds = 1e8;  // Keeps a tiny rate within the clock's range.
    const std::chrono::duration<double> period(rate > 0 ? std::min(1 / rate, kLongestSeconds) : 0);
    period_ = std::chrono::duration_cast<Clock::duration>(period);
    due_ = now + period_;
  }

  void tick_ended(Clock::time_point now) {
    const Clock::time_point earliest = now - (kMostBehind - 1) * period_;
    due_ = std::max(due_ + period_, earliest);
  }

  [[nodiscard]] bool paced() const { return period_.count() > 0; }
  [[nodiscard]] Clock::duration period() const { return period_; }
  [[nodiscard]] Clock::time_point due() const { return due_; }

 private:
  Clock::duration period_{};
  Clock::time_point due_;
};

}  // namespace skein::engine
