#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/channel.h"
#include "record/recorder.h"

namespace skein::run {

struct RecordingPlan {
  std::string file;
  std::optional<int64_t> frame_every;
  bool replace = false;
};

/// The recording of a run that its host steps by hand. What the host does between two ticks is written with the second.
/// Going back to an earlier tick of the recording takes out those after it, once the run goes on from there or ends.
/// Threads:  the simulation's.
/// Lifetime: the simulation outlives it.
/// Failure:  throws a Fault that names the file. The recording is then over, and keeps what it had.
class Tape {
 public:
  /// What has happened since the last tick.
  struct Pending {
    std::vector<protocol::Command> changes;
    std::vector<protocol::Command> waiting;
    std::vector<protocol::HostAnswer> answers;
    std::vector<std::shared_ptr<const protocol::Frame>> late_rows;
    std::shared_ptr<const engine::Snapshot> unchanged;  ///< The tick before those changes, if it can be saved.
  };
  /// A place in one recording.
  struct Mark {
    uint64_t take = 0;  ///< Names an unbroken stretch of ticks. No two in a process have one name.
    int64_t tick = 0;
    Pending pending;
  };

  /// Makes the file, with the present tick in it.
  Tape(engine::Simulation& simulation, record::Origin origin, const RecordingPlan& plan, record::Recorder::Warn warn);

  [[nodiscard]] const std::string& file() const { return file_; }

  /// The first goes before the host changes anything, and the second once it has.
  void expect_change();
  void add_change(protocol::Command change);
  void add_waiting(protocol::Command command);
  void add_answer(protocol::HostAnswer answer);
  void add_late_rows(std::shared_ptr<const protocol::Frame> rows) { pending_.late_rows.push_back(std::move(rows)); }
  void add_tick(const std::vector<protocol::Outcome>& commands);

  [[nodiscard]] Mark mark() const;
  /// Whether the recording still has that tick, as it was then.
  [[nodiscard]] bool has(const Mark& mark) const;
  /// Call it when the simulation has been restored to a mark that the recording has.
  void go_to(const Mark& mark);

  /// Call it once, last. A run that has failed is not `sound`.
  void close(bool sound);

 private:
  [[nodiscard]] uint64_t take_at(int64_t tick) const;
  void open_channel();
  void cut_to(int64_t tick);
  [[nodiscard]] std::exception_ptr close_before_changes();

  engine::Simulation& simulation_;
  const std::string file_;
  record::Recorder recorder_;
  std::atomic<bool> has_failed_{false};
  std::unique_ptr<engine::Channel> channel_;
  std::map<int64_t, uint64_t> takes_;  // By the tick at which each begins.
  int64_t last_recorded_;
  int64_t tick_;  // The last that the run has ended. After going back, it is before `last_recorded_`.
  Pending pending_;
};

}  // namespace skein::run
