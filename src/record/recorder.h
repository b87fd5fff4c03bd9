#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "protocol/observer.h"
#include "record/journal.h"
#include "record/origin.h"

namespace skein::record {

/// Writes a run to a recording, and loses nothing: when it falls behind, the tick waits.
/// The file appears whole with tick 0 in it. From then on it holds only whole ticks, and each within a tenth of a
/// second of `observe`, whenever the process dies. With a rollback journal, a reader's query can delay that.
/// Lifetime: `files` is the simulation's own list, which may grow and is read on the tick's thread.
/// Failure: throws a Fault that names the file, which keeps what it had.
class Recorder final : public protocol::Observer {
 public:
  /// Starts a new recording. Throws at once if there is a file at `path`, unless it may `replace` it.
  Recorder(std::string path, Origin origin, const Files& files, bool replace);
  /// Goes on with a recording, from a run that is at its `last_tick`.
  Recorder(std::string path, int64_t frame_every, int64_t last_tick, const Files& files);
  ~Recorder() override;

  [[nodiscard]] protocol::Delivery delivery() const override { return protocol::Delivery::lossless; }
  [[nodiscard]] size_t backlog() const override;
  [[nodiscard]] std::optional<protocol::FrameRequest> request(int64_t tick) override;
  void observe(const protocol::Update& update) override;
  [[nodiscard]] protocol::FrameRequest closing_request() override { return {.all_fields = true}; }
  void finish(const std::shared_ptr<const protocol::Frame>& last) override;

 private:
  class File;
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool keeps_frame(int64_t tick) const;
  void notice_new_files();
  [[nodiscard]] Files take_new_files();
  void create(const protocol::Update& first);
  void write(const protocol::Update& update);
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

  // The tick's thread notices files that the model has read, and leaves copies for the recorder's thread.
  const Files& files_;
  size_t files_seen_ = 0;
  std::set<std::string> noticed_;
  std::mutex new_files_mutex_;
  Files new_files_;

  std::atomic<double> seconds_an_update_{0.01};

  std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<File> file_;
  int64_t written_ = recorded_before_;
  int64_t committed_ = recorded_before_;
  Clock::time_point committed_at_;
  std::exception_ptr failure_;
  std::jthread committer_;
};

}  // namespace skein::record
