#pragma once

#include <atomic>

#include "run/run.h"
#include "serve/feed.h"
#include "serve/host.h"

namespace skein::live {

/// One run under `skein view`: it leaves each tick in the feed, and answers questions between ticks.
/// Threads: `prepare_outputs` and `go` on one, and the rest from any. Nothing is answered until `go` has been called.
class LiveRun final : public protocol::Observer {
 public:
  /// Loads the model, and throws Fault if it is wrong.
  LiveRun(run::Request request, serve::Feed& feed);

  /// These are as in run::Run.
  void prepare_outputs() { run_.prepare_outputs(); }
  [[nodiscard]] bool has_written() const { return run_.has_written(); }
  [[nodiscard]] run::Summary go(run::Remote& remote) { return run_.go(remote); }
  [[nodiscard]] engine::Simulation& simulation() { return run_.simulation(); }
  [[nodiscard]] engine::Runner& runner() { return run_.runner(); }

  /// These are as in serve::Host.
  void ask(serve::Question question, const std::string& key, const serve::Answer& answer);
  void submit(const protocol::Command& command, const serve::Answer& answer);
  void refresh();

  /// Leaving a frame in the feed costs less than handing it to a thread, and so no tick's metrics are missed.
  [[nodiscard]] protocol::Delivery delivery() const override { return protocol::Delivery::immediate; }
  [[nodiscard]] std::optional<protocol::FrameRequest> request(int64_t /*tick*/) override { return feed_.demand(); }
  void observe(const protocol::Update& update) override { feed_.publish(update.frame); }
  void finish(const std::shared_ptr<const protocol::Frame>& last) override { failed_ = !last; }

 private:
  /// Runs `job` between ticks. A Fault from it is answered with `if_wrong`.
  void when_still(const serve::Answer& answer, serve::Verdict if_wrong, const std::function<void()>& job);

  serve::Feed& feed_;
  run::Run run_;
  std::atomic<bool> failed_{false};
  std::atomic<bool> refreshing_{false};
};

}  // namespace skein::live
