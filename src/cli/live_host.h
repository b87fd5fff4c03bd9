#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cli/file_watch.h"
#include "cli/live_run.h"

namespace skein::cli {

/// Runs a model for the viewer, and again whenever it is restarted or saved. A fault waits in the page for either.
/// Threads: `run` on one; the rest from any.
class LiveHost final : public serve::Host {
 public:
  /// Reads the file of commands, and throws Fault if it is wrong.
  LiveHost(const RunOptions& options, serve::Feed& feed);

  /// Returns the exit status, after `quit`. It calls `ready` once there is something to look at, and before that
  /// throws what no edit of the model can mend.
  int run(const std::function<void()>& ready);
  void quit();
  /// Call it several times a second: it reloads a saved model, and cuts short a tick that is holding things up.
  void poll();

  void control(const serve::Control& control) override;
  void ask(serve::Question question, const std::string& key, serve::Answer answer) override;
  void submit(protocol::Command command, serve::Answer answer) override;
  void refresh() override;
  [[nodiscard]] std::optional<protocol::RunStats> stats() override;

 private:
  using Clock = std::chrono::steady_clock;
  using Errand = std::function<void(LiveRun*)>;

  [[nodiscard]] std::unique_ptr<LiveRun> load(const RunOptions& options);
  void play(std::unique_ptr<LiveRun> run, const RunOptions& options);
  void fail(const Fault& fault);
  void watch(const std::string& file);
  /// Runs the errand now, or when the model has loaded.
  void with_run(const serve::Answer& answer, const std::function<void(LiveRun&)>& errand);
  // These need the lock.
  void enter(serve::Phase phase, const std::optional<Fault>& fault = {});
  void end_this_run();

  const RunOptions given_;
  serve::Feed& feed_;
  FileWatch files_;
  int files_opened_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable asked_;
  RunOptions next_;
  std::unique_ptr<LiveRun> run_;
  serve::Phase phase_ = serve::Phase::loading;
  std::vector<Errand> errands_;
  std::optional<Clock::time_point> ending_since_;
  bool quitting_ = false;
};

}  // namespace skein::cli
