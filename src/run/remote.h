#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

#include "engine/runner.h"

namespace skein::run {

/// Lets other threads follow a job and end it. A job may have several stretches of ticks, as `resume` has.
/// Threads: `begin` and `drive` on the job's; the rest from any, at any time.
class Remote {
 public:
  /// Of the stretch that is under way.
  struct Progress {
    int64_t first_tick = 0;
    int64_t tick = 0;
    std::optional<int64_t> last_tick;
    std::chrono::duration<double> elapsed{};
  };

  /// Ends this stretch and every later one after the tick that is under way, as if that were the last.
  void stop();
  /// Fails the tick that is under way.
  void interrupt();
  [[nodiscard]] bool was_stopped() const;
  /// Until a job has begun it has touched no file, so it can be abandoned.
  [[nodiscard]] bool has_begun() const;
  /// Whether a stretch has had its last tick, and only waits for its observers.
  [[nodiscard]] bool is_closing_outputs() const;
  /// Nothing between stretches.
  [[nodiscard]] std::optional<Progress> progress() const;

  /// For a job that is to count as begun before its first stretch.
  void begin();
  /// For a job that closes its outputs with no runner.
  void set_closing_outputs(bool closing);
  /// Calls `runner.run()`, within reach of the calls above.
  void drive(engine::Simulation& simulation, engine::Runner& runner, std::optional<int64_t> last_tick);

 private:
  using Clock = std::chrono::steady_clock;
  struct Stretch {
    engine::Simulation* simulation;
    engine::Runner* runner;
    int64_t first_tick;
    std::optional<int64_t> last_tick;
    Clock::time_point begun;
  };

  void set_stretch(const std::optional<Stretch>& stretch);

  mutable std::mutex mutex_;  // Guards the rest.
  std::optional<Stretch> stretch_;
  bool begun_ = false;
  bool stopped_ = false;
  bool closing_outputs_ = false;
};

}  // namespace skein::run
