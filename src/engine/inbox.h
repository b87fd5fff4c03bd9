#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "protocol/command.h"

namespace skein::engine {

enum class Admission : uint8_t { accepted, full, late, ended };

using OnOutcome = std::function<void(const protocol::Outcome&)>;

/// The commands that wait for their tick: a script of any length, and a bounded number that come during the run.
/// Those for the next tick and those for later ones have `capacity` each, so plans for the far future keep nothing
/// urgent out.
/// Order:   a tick's commands are the script's as written, then the others as they came.
/// Threads: `submit` from any; the rest on the tick's.
class Inbox {
 public:
  struct Letter {
    protocol::Command command;
    OnOutcome done;  ///< May be empty.
  };

  Inbox(std::vector<protocol::Command> script, size_t capacity);

  [[nodiscard]] Admission submit(Letter letter);
  /// Passes over the script up to and including this tick.
  void start_after(int64_t tick);
  /// Drops all that waits, and goes on after this tick with another script.
  void start_over(int64_t tick, std::vector<protocol::Command> script);
  /// All that waits, in the order of their turns, and each with its tick.
  [[nodiscard]] std::vector<protocol::Command> waiting();
  /// What is left of the script, by tick.
  [[nodiscard]] std::span<const protocol::Command> script() const { return std::span(script_).subspan(next_scripted_); }
  /// Everything for this tick, as one batch; what comes from now on is for a later one. Takes no lock when idle.
  [[nodiscard]] std::vector<Letter> take(int64_t tick);
  /// Refuses commands from now on, and returns those that came during the run and never had their turn.
  [[nodiscard]] std::vector<Letter> close();

 private:
  struct Waiting {
    Letter letter;
    bool came_early;  ///< It was not for the next tick when it came.
  };

  [[nodiscard]] size_t& count_of(bool came_early) { return came_early ? early_count_ : prompt_count_; }

  std::vector<protocol::Command> script_;
  size_t next_scripted_ = 0;
  const size_t capacity_;

  std::mutex mutex_;                         // Guards the next four.
  std::multimap<int64_t, Waiting> letters_;  // By tick. Equal keys keep the order in which they came.
  size_t early_count_ = 0;
  size_t prompt_count_ = 0;
  bool closed_ = false;
  std::atomic<bool> active_{false};  // Whether there may be letters.
  std::atomic<int64_t> taken_through_{0};
};

}  // namespace skein::engine
