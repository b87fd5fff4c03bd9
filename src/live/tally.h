#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "engine/tick_histogram.h"
#include "protocol/run_stats.h"

namespace skein::live {

/// The times of the ticks that a run has made, replays apart.
/// Threads: any.
class Tally {
 public:
  using Duration = std::chrono::nanoseconds;

  void start_over(Duration setup) {
    const std::scoped_lock lock(mutex_);
    ticks_ = std::make_unique<engine::TickHistogram>();
    stats_ = {.run_ms = Milliseconds(setup).count()};
  }

  /// A `period` of zero is flat out.
  void add(Duration spent, Duration held, Duration period) {
    const std::scoped_lock lock(mutex_);
    ticks_->add(spent);
    stats_.run_ms += Milliseconds(spent).count();
    stats_.held_ms += Milliseconds(held).count();
    if (period.count() > 0 && spent > period) ++stats_.overruns;
  }

  [[nodiscard]] protocol::RunStats stats() const {
    const std::scoped_lock lock(mutex_);
    protocol::RunStats stats = stats_;
    stats.tick_ms = ticks_->times();
    return stats;
  }

 private:
  using Milliseconds = std::chrono::duration<double, std::milli>;

  mutable std::mutex mutex_;
  std::unique_ptr<engine::TickHistogram> ticks_ = std::make_unique<engine::TickHistogram>();
  protocol::RunStats stats_;
};

}  // namespace skein::live
