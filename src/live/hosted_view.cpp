#include "live/hosted_view.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "platform/standard_locale.h"
#include "serve/guard.h"
#include "serve/messages.h"

namespace skein::live {

using serve::Verdict;

HostedView::HostedView(run::Session& session, uint16_t port, const std::string& public_url) : session_(session) {
  serve::ServerOptions options{.port = port, .public_url = public_url, .may_be_framed = true};
  if (serve::needs_token(options)) options.token = serve::make_token();
  session_.read([&](engine::Simulation& simulation) {
    const std::filesystem::path model = std::filesystem::absolute(simulation.options_as_loaded().model);
    options.folder = model.parent_path();
    feed_.update([&](serve::State& state) {
      state.title = model.filename();
      state.seed = simulation.seed();
      state.phase = serve::Phase::running;
    });
    show(simulation);
  });

  worker_ = std::jthread([this](const std::stop_token& stop) { do_jobs(stop); });
  server_ = std::make_unique<serve::Server>(feed_, *this, options);
  session_.watch([this](engine::Simulation& simulation) { show(simulation); });
}

HostedView::~HostedView() { session_.watch({}); }

// The page's charts start again after a reload or a long way back, but not for the rollbacks of a networked game.
void HostedView::show(engine::Simulation& simulation) {
  constexpr int64_t kLongestRollback = 32;
  const bool is_another_run =
      simulation.schema() != shown_schema_ || simulation.tick() < furthest_tick_ - kLongestRollback;
  if (is_another_run) {
    shown_schema_ = simulation.schema();
    furthest_tick_ = 0;
    feed_.begin(shown_schema_);
  }
  furthest_tick_ = std::max(furthest_tick_, simulation.tick());
  feed_.publish(simulation.frame(feed_.demand()));
}

void HostedView::control(const serve::Control& /*control*/) {
  throw Fault("this run is stepped by the program that hosts it");
}

void HostedView::ask(serve::Question question, const std::string& key, serve::Answer answer) {
  post(answer, Verdict::unknown, [this, question, key] {
    if (question == serve::Question::value) return session_.get(key);
    std::string mind;
    session_.read([&](engine::Simulation& simulation) { mind = simulation.call("mind", serve::quoted_json(key)); });
    return mind;
  });
}

void HostedView::submit(protocol::Command command, serve::Answer answer) {
  post(answer, Verdict::bad, [this, command] { return fmt::format(R"({{"tick":{}}})", session_.submit(command)); });
}

void HostedView::refresh() {
  const bool already_asked = refreshing_.exchange(true);
  if (already_asked) return;
  const auto on_answer = [this](Verdict verdict, const std::string& /*text*/) {
    if (verdict == Verdict::busy) refreshing_ = false;
  };
  post(on_answer, Verdict::unavailable, [this] {
    refreshing_ = false;
    if (feed_.is_lacking()) session_.read([this](engine::Simulation& simulation) { show(simulation); });
    return "";
  });
}

void HostedView::post(const serve::Answer& answer, Verdict if_wrong, std::function<std::string()> job) {
  constexpr size_t kMostJobs = 1024;
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= kMostJobs) {
    answer(Verdict::busy, "too many requests are waiting for this tick to end");
    return;
  }
  jobs_.emplace_back([answer, if_wrong, job = std::move(job)] {
    try {
      answer(Verdict::ok, job());
    } catch (const run::ModelFault&) {
      answer(Verdict::unavailable, "the run has failed");
    } catch (const Fault& fault) {
      answer(if_wrong, fault.cause);
    } catch (const std::exception& error) {
      answer(Verdict::unavailable, error.what());
    }
  });
  posted_.notify_one();
}

void HostedView::do_jobs(const std::stop_token& stop) {
  const StandardLocale locale;  // The host's own may have a decimal comma.
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
  }
}

}  // namespace skein::live
