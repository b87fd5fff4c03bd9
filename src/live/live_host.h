#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "live/file_watch.h"
#include "live/live_run.h"

namespace skein::live {

struct Callbacks {
  /// There is something to look at: the first run, or its fault.
  std::function<void()> on_ready;
  /// A run has ended well, and not because it was restarted.
  std::function<void(const run::Summary&)> on_summary;
};

/// Runs a model for the viewer, and again whenever it is restarted or saved. A fault waits in the page for either, and
/// also goes to the request's `warn`.
/// Threads: `run` on one, which also makes the callbacks; the rest from any.
class LiveHost final : public serve::Host {
 public:
  /// With `once`, `run` returns when a run ends, and does not wait for a restart.
  LiveHost(const run::Request& request, bool once, serve::Feed& feed);

  /// Returns after `quit`: true unless the latest run failed. Until it is ready, it throws what no edit of the model
  /// can mend.
  [[nodiscard]] bool run(run::Remote& remote, const Callbacks& callbacks);
  void quit();
  /// Call it several times a second: it reloads a saved model, and cuts short a load or a tick that is holding things
  /// up.
  void poll();

  void control(const serve::Control& control) override;
  void ask(serve::Question question, const std::string& key, serve::Answer answer) override;
  void submit(protocol::Command command, serve::Answer answer) override;
  void refresh() override;
  [[nodiscard]] std::optional<protocol::RunStats> stats() override;

 private:
  using Clock = std::chrono::steady_clock;
  /// Gets null if the model did not load.
  using Errand = std::function<void(LiveRun*)>;

  /// Drops the last run, and says what the next is to be.
  [[nodiscard]] run::Request begin_loading();
  /// Null if it failed.
  [[nodiscard]] std::unique_ptr<LiveRun> load(run::Request request, bool first);
  /// Nothing if it failed or is being restarted.
  [[nodiscard]] std::optional<run::Summary> play(std::unique_ptr<LiveRun> loaded, run::Remote& remote);
  void install(std::unique_ptr<LiveRun> loaded);
  void fail(const Fault& fault);
  void watch_files_of(const engine::Simulation& simulation);
  /// Runs the errand now, or when the model has loaded.
  void with_run(const serve::Answer& answer, const std::function<void(LiveRun&)>& errand);
  // These need the lock.
  [[nodiscard]] bool is_ticking() const;
  void enter(serve::Phase phase, const std::optional<Fault>& fault = {});
  void restart(const serve::Control& control);
  void end_this_run();

  const run::Request given_;
  const bool once_;
  serve::Feed& feed_;
  FileWatch files_;
  int number_ = 0;        // Of the latest run's files.
  int last_written_ = 0;  // The latest number whose files were made.

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable asked_;
  run::Request next_;
  std::unique_ptr<LiveRun> run_;
  serve::Phase phase_ = serve::Phase::loading;
  std::vector<Errand> errands_;
  std::optional<Clock::time_point> ending_since_;
  std::stop_source interrupter_;  // Of the latest run, from the start of its loading.
  bool quitting_ = false;
};

}  // namespace skein::live
