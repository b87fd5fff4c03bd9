#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>

#include "platform/signals.h"
#include "run/remote.h"

namespace skein::cli {

/// The person at the terminal, during a job: shows them progress, and takes their Ctrl-C (or a SIGTERM).
/// The first one lets the tick finish, so that the run ends as if that were its last. A second, or a few seconds'
/// wait, fails the tick instead.
/// Lifetime: one at a time. Signals are caught from its construction, so make it before any output file.
class Terminal {
 public:
  Terminal();

  /// What to run the job with.
  [[nodiscard]] run::Remote& remote() { return remote_; }
  /// Takes the progress bar away for good, so that results can be printed.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& over);
  void answer_signals();
  void show_progress();

  const platform::StopSignals signals_;
  run::Remote remote_;

  // These belong to the watcher's thread.
  std::optional<Clock::time_point> asked_at_;
  int first_signals_ = 0;
  bool told_ = false;
  bool drawn_ = false;

  std::jthread watcher_;
};

/// One line of progress, such as "[=====     ] 50 of 100  12 ticks/s  4 s left". `total` may be unknown.
[[nodiscard]] std::string progress_text(int64_t done, std::optional<int64_t> total, double a_second,
                                        const std::string& unit);

}  // namespace skein::cli
