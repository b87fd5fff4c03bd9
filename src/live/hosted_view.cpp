#include "live/hosted_view.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "live/answers.h"
#include "platform/standard_locale.h"
#include "serve/guard.h"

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
      state.mode = serve::Mode::hosted;
    });
    show(simulation);
  });

  worker_ = std::jthread([this](const std::stop_token& stop) { do_jobs(stop); });
  server_ = std::make_unique<serve::Server>(feed_, *this, options);
  session_.watch([this](engine::Simulation& simulation) { show(simulation); });
}

HostedView::~HostedView() { session_.watch({}); }

void HostedView::show(engine::Simulation& simulation) {
  constexpr int kOnlyFuture = 1;
  const bool is_another_model = simulation.schema() != shown_schema_;
  if (is_another_model) {
    shown_schema_ = simulation.schema();
    feed_.begin(shown_schema_, param_notes(simulation));
  }
  const std::shared_ptr<const protocol::Frame> frame = simulation.frame(feed_.demand());
  records_.add(*frame);

  // The plot is made again after a long way back, but not for each rollback of a networked game.
  constexpr int64_t kLongestRollback = 32;
  if (is_another_model || frame->tick < furthest_tick_ - kLongestRollback) {
    feed_.set_plot(kOnlyFuture, records_.metrics().until(frame->tick, serve::History::kMostRows));
    furthest_tick_ = 0;
  }
  furthest_tick_ = std::max(furthest_tick_, frame->tick);
  feed_.extend_plot(kOnlyFuture, *frame);
  feed_.publish(frame);
}

void HostedView::control(const serve::Control& /*control*/) {
  throw Fault("this run is stepped by the program that hosts it");
}

void HostedView::ask(serve::Question question, const std::string& key, serve::Answer answer) {
  post(answer, Verdict::unknown, [this, question, key] {
    if (question == serve::Question::value) return session_.get(key);
    if (question == serve::Question::save) return session_.save_bytes();
    std::string text;
    session_.read(
        [&](engine::Simulation& simulation) { text = answer_from(simulation, records_, feed_, question, key); });
    return text;
  });
}

void HostedView::submit(protocol::Command command, serve::Answer answer) {
  post(answer, Verdict::bad, [this, command = std::move(command)]() mutable {
    const int64_t turn = session_.submit(command);
    const bool is_for_next = !command.tick;
    command.tick = turn;
    feed_.update([&](serve::State& state) {
      std::erase_if(state.pending, [&](const protocol::Command& other) { return other.tick != turn; });
      if (is_for_next) state.pending.push_back(command);
    });
    return fmt::format(R"({{"tick":{}}})", turn);
  });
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
