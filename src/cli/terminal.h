#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "platform/signals.h"
#include "run/remote.h"

namespace skein::cli {

/// The person at the terminal, during a job: shows them progress, and takes their Ctrl-C (or a SIGTERM).
/// A job that has not begun has nothing to close, and the signal ends the process at once. Otherwise, in turn:
///  1. The tick may finish, so that the run ends as if that were its last.
///  2. After a second signal or a short wait, the tick fails. Outputs are closed as after any fault.
///  3. Before two seconds are up, the signal ends the process: it is stuck outside the model, as on a pipe that nobody
///     reads. Only outputs that are still being written get longer, and a second signal takes that away.
/// Lifetime: one at a time. Signals are caught from its construction, so make it before any output.
class Terminal {
 public:
  enum class Bar : uint8_t { shown, hidden };

  explicit Terminal(Bar bar);

  /// What to run the job with.
  [[nodiscard]] run::Remote& remote() { return remote_; }
  /// Takes the progress bar away for good, so that results can be printed.
  void hide_bar();

 private:
  using Clock = std::chrono::steady_clock;
  struct Stopping {
    Clock::time_point asked_at;
    Clock::time_point deadline;
    std::clock_t processor_time;  ///< When the deadline was set.
    int first_signals = 0;        ///< How many came together as the first.
    bool told = false;
  };

  void watch(const std::stop_token& over);
  void answer_signals();
  void allow_time_for_writing();
  [[noreturn]] void leave() const;
  void show_progress();

  const platform::StopSignals signals_;
  run::Remote remote_;
  std::optional<Stopping> stopping_;  // The watcher's own.

  std::mutex bar_mutex_;  // Guards the next two.
  bool shows_bar_;
  bool drawn_ = false;

  std::jthread watcher_;
};

/// One line of progress, such as "[=====     ] 50 of 100  12 ticks/s  4 s left". `total` may be unknown.
[[nodiscard]] std::string progress_text(int64_t done, std::optional<int64_t> total, double a_second,
                                        const std::string& unit);

}  // namespace skein::cli
