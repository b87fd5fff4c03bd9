#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "engine/pacer.h"
#include "live/player.h"

namespace skein::live {

/// Runs a model for the viewer: it paces the ticks, and between them has a Player do what pages have asked, in order.
/// Threads: `run` on one, which also makes the callbacks; the rest from any.
class LiveHost final : public serve::Host {
 public:
  enum class Start : uint8_t {
    at_once,
    only_once,   ///< `run` returns when the run ends, and does not wait for a restart.
    when_asked,  ///< By `go_live`.
  };
  struct Options {
    Start start = Start::at_once;
    size_t timeline_bytes = 0;
    Callbacks callbacks;
  };

  LiveHost(run::Request request, Options options, serve::Feed& feed, run::Remote& remote);

  /// Returns after `quit`: true unless the run stands at a fault. Until it is ready, it throws what no edit of the
  /// model can mend.
  [[nodiscard]] bool run();
  void quit();
  /// Call it several times a second: it reloads a saved model, and cuts short a load or a tick that is holding things
  /// up.
  void poll();

  /// Starts a future from a tick of a recording.
  void go_live(const std::string& recording, int64_t tick);
  /// Leaves the feed alone until a future is chosen or started. `then` is called on the tick's thread once it does.
  void stand_aside(std::function<void()> then);

  void control(const serve::Control& control) override;
  void ask(serve::Question question, const std::string& key, serve::Answer answer) override;
  void submit(protocol::Command command, serve::Answer answer) override;
  void refresh() override;
  [[nodiscard]] std::optional<protocol::RunStats> stats() override { return player_.stats(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    enum class Sort : uint8_t {
      question,
      change,  ///< It depends on the tick at which it is done.
      seek,    ///< It makes a seek before it needless.
      load,    ///< It makes a load before it needless.
    };
    Sort sort;
    std::function<void()> work;
  };

  /// False if too many are waiting.
  bool post(Job::Sort sort, std::function<void()> work);
  /// What `work` returns is the answer, and a Fault from it is answered with `if_wrong`.
  void post(Job::Sort sort, const serve::Answer& answer, serve::Verdict if_wrong, std::function<std::string()> work);
  /// Waits for jobs or for the next tick to be due. False if it is time to quit.
  bool wait();
  void do_jobs();
  [[nodiscard]] bool is_seek_overtaken();
  void set_paused(bool paused);
  void set_rate(double rate);

  const run::Request request_;
  const Options options_;
  serve::Feed& feed_;
  FileWatch files_;
  Brake brake_;
  std::atomic<bool> paused_{false};
  std::atomic<bool> refreshing_{false};
  Player player_;
  engine::Pacer pacer_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable asked_;
  std::deque<Job> jobs_;
  double rate_;
  bool pace_changed_ = true;
  std::optional<Clock::time_point> quitting_since_;
};

}  // namespace skein::live
