#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "engine/runner.h"

namespace skein::engine {

/// The commands that wait for their tick: a script of any length, and a bounded number that come during the run.
/// Threads: `submit` from any; the rest on the tick's.
class Inbox {
 public:
  struct Letter {
    protocol::Command command;
    Runner::OnOutcome done;
  };

  Inbox(std::vector<protocol::Command> script, size_t capacity);

  [[nodiscard]] Admission submit(Letter letter);
  /// Passes over the script up to and including this tick.
  void start_after(int64_t tick);
  /// What is left of the script, by tick.
  [[nodiscard]] std::span<const protocol::Command> script() const { return std::span(script_).subspan(next_scripted_); }
  /// Everything for this tick, as one batch; what comes from now on is for a later one. Takes no lock when idle.
  [[nodiscard]] std::vector<Letter> take(int64_t tick);
  /// Refuses commands from now on, and returns those that came during the run and never had their turn.
  [[nodiscard]] std::vector<Letter> close();

 private:
  std::vector<protocol::Command> script_;
  size_t next_scripted_ = 0;
  const size_t capacity_;

  std::mutex mutex_;
  std::multimap<int64_t, Letter> letters_;
  bool closed_ = false;
  std::atomic<bool> active_{false};
  std::atomic<int64_t> taken_through_{0};
};

}  // namespace skein::engine
