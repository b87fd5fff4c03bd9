#pragma once

#include <atomic>

#include "cli/outputs.h"
#include "cli/run_options.h"
#include "serve/feed.h"
#include "serve/host.h"

namespace skein::cli {

/// One run under `skein view`: it leaves each tick in the feed, and answers questions between ticks.
/// Threads: `runner().run()` on one, and the rest from any. Nothing is answered until that has been called.
class LiveRun final : public protocol::Observer {
 public:
  /// Loads the model, and throws Fault if it is wrong.
  LiveRun(const RunOptions& options, engine::RunPlan plan, serve::Feed& feed);

  /// Makes the files that the options ask for. Call it before running.
  void open_files(const RunOptions& options);

  [[nodiscard]] engine::Simulation& simulation() { return simulation_; }
  [[nodiscard]] engine::Runner& runner() { return runner_; }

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
  engine::Simulation simulation_;
  Outputs outputs_;
  engine::Runner runner_;
  std::atomic<bool> failed_{false}, refreshing_{false};
};

}  // namespace skein::cli
