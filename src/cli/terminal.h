#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/runner.h"

namespace skein::cli {

/// The person at the terminal, during a run: shows them progress, and takes their Ctrl-C (or a SIGTERM).
/// The first one lets the tick finish, so that the run ends as if that were its last. A second, or a few seconds'
/// wait, fails the tick instead.
/// Lifetime: one at a time. Signals are caught from its construction, so make it before any output file.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// Calls `runner.run()`, with a progress bar if standard error is a terminal. True if the person stopped it.
  bool run(engine::Simulation& simulation, engine::Runner& runner, std::optional<int64_t> last_tick);

 private:
  struct sigaction old_interrupt_{}, old_terminate_{};
};

/// One line of progress, such as "[=====     ] 50 of 100  12 ticks/s  4 s left". `total` may be unknown.
[[nodiscard]] std::string progress_text(int64_t done, std::optional<int64_t> total, double a_second,
                                        const std::string& unit);

}  // namespace skein::cli
