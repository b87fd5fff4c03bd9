#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "live/records.h"
#include "run/session.h"
#include "serve/server.h"

namespace skein::live {

/// Serves the viewer for a session that its host steps. The page can look, ask and send commands, but not set the pace,
/// rewind or restart.
/// Threads:  made and destroyed by the host, outside any call on the session.
/// Lifetime: the session outlives it.
/// Failure:  throws Fault if it cannot listen.
class HostedView final : public serve::Host {
 public:
  /// Port 0 is any. It listens on loopback, and has a token if there is a `public_url`.
  HostedView(run::Session& session, uint16_t port, const std::string& public_url);
  ~HostedView() override;

  [[nodiscard]] std::string url() const { return server_->url(); }

  void control(const serve::Control& control) override;
  void ask(serve::Question question, const std::string& key, serve::Answer answer) override;
  void submit(protocol::Command command, serve::Answer answer) override;
  void refresh() override;
  [[nodiscard]] std::optional<protocol::RunStats> stats() override { return std::nullopt; }

 private:
  void show(engine::Simulation& simulation);
  /// Has a job done between ticks. What it returns is the answer, and a Fault from it is answered with `if_wrong`.
  void post(const serve::Answer& answer, serve::Verdict if_wrong, std::function<std::string()> job);
  void do_jobs(const std::stop_token& stop);

  run::Session& session_;
  serve::Feed feed_;
  std::atomic<bool> refreshing_{false};

  // Under the session's lock.
  std::shared_ptr<const protocol::Schema> shown_schema_;
  int64_t furthest_tick_ = 0;
  Records records_;

  std::mutex mutex_;  // Guards the jobs.
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> jobs_;
  std::jthread worker_;
  std::unique_ptr<serve::Server> server_;
};

}  // namespace skein::live
