#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "protocol/observer.h"
#include "record/journal.h"
#include "record/origin.h"

namespace skein::record {

/// Writes a run to a recording, and loses nothing: when it falls behind, the tick waits.
/// The file appears whole with its first tick in it. From then on it holds only whole ticks, and each within a tenth of
/// a second of `observe`, whenever the process dies. With a rollback journal, a reader's query can delay that.
/// Lifetime: `files` is the simulation's own list, which may grow and is read on the tick's thread.
/// Failure: throws a Fault that names the file, which keeps what it had.
class Recorder final : public protocol::Observer {
 public:
  /// Told, once and on the recorder's thread, that a tick has no checkpoint because it cannot be saved. May be empty.
  using Warn = std::function<void(const std::string&)>;
  /// What a host has to say of a tick, which no update has.
  struct Notes {
    std::vector<protocol::Command> waiting;  ///< Those that have come since the tick before, for later ticks.
    std::vector<protocol::HostAnswer> answers;
    std::vector<std::shared_ptr<const protocol::Frame>> late_rows;  ///< What logs gained before the tick began.
  };

  /// Starts a new recording. Throws at once if there is a file at `path`, unless it may `replace` it.
  Recorder(std::string path, Origin origin, const Files& files, bool replace, Warn warn = {});
  /// Goes on with a recording of any format, from a run that is at its `last_tick`.
  Recorder(std::string path, int64_t frame_every, int64_t last_tick, const Files& files, Warn warn = {});
  ~Recorder() override;

  [[nodiscard]] protocol::Delivery delivery() const override { return protocol::Delivery::lossless; }
  [[nodiscard]] size_t backlog() const override;
  [[nodiscard]] std::optional<protocol::FrameRequest> request(int64_t tick) override;
  void observe(const protocol::Update& update) override;
  [[nodiscard]] protocol::FrameRequest closing_request() override;
  void finish(const std::shared_ptr<const protocol::Frame>& last) override;

  /// Call it before that tick's update is sent. The notes of a tick that never comes go with the last that did.
  void add_notes(int64_t tick, Notes notes);
  /// Takes out every tick after this one, which the run has gone back to. No update may be on its way.
  void cut_back(int64_t tick);

 private:
  class File;
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool keeps_frame(int64_t tick) const;
  [[nodiscard]] bool keeps_checkpoint(int64_t tick) const;
  void notice_new_files();
  [[nodiscard]] Files take_new_files();
  [[nodiscard]] std::optional<Notes> take_notes(int64_t tick);
  void create(const protocol::Update& first);
  void write(const protocol::Update& update);
  void write_notes(int64_t tick, int64_t known);
  void write_checkpoint(const protocol::Frame& frame);
  void write_end(const std::shared_ptr<const protocol::Frame>& last);
  /// Puts it off while a reader is in the way.
  void commit();
  void commit_or_fail();
  void begin_again();
  void commit_when_idle(const std::stop_token& stop);
  template <class Work>
  void attempt(const Work& work);

  const std::string path_;
  const Journal journal_;
  const Origin origin_;
  const bool replace_ = false;
  const int64_t recorded_before_ = -1;
  const Warn warn_;

  std::optional<int64_t> first_tick_;           // Of a new file. It is set before the first update, and stays.
  std::optional<int64_t> checkpoint_asked_at_;  // The tick's thread alone has it.

  // The tick's thread notices files that the model has read, and leaves copies for the recorder's thread.
  const Files& files_;
  size_t files_seen_ = 0;
  std::set<std::string> noticed_;
  std::mutex handover_mutex_;  // Guards the next two.
  Files new_files_;
  std::map<int64_t, Notes> notes_;

  std::atomic<double> seconds_an_update_{0.01};
  std::atomic<size_t> checkpoint_weight_{0};  // Of the latest.

  std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<File> file_;
  int64_t written_ = recorded_before_;
  int64_t committed_ = recorded_before_;
  bool is_cut_ = false;        // Since the last commit.
  int64_t checkpointed_ = -1;  // The last tick whose checkpoint is known to be stored.
  bool has_warned_ = false;
  Clock::time_point committed_at_;
  std::exception_ptr failure_;
  std::jthread committer_;
};

}  // namespace skein::record
