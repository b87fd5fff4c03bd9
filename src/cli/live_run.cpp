#include "cli/live_run.h"

#include <fmt/core.h>

#include "serve/messages.h"

namespace skein::cli {

using serve::Verdict;

LiveRun::LiveRun(const RunOptions& options, engine::RunPlan plan, serve::Feed& feed)
    : feed_(feed), simulation_(options.model), runner_(simulation_, std::move(plan)) {}

void LiveRun::open_files(const RunOptions& options) {
  outputs_ = open_outputs(options, options.plan, simulation_);
  runner_.attach(*this);
  for (const auto& output : outputs_) runner_.attach(*output);
}

void LiveRun::ask(serve::Question question, const std::string& key, const serve::Answer& answer) {
  when_still(answer, Verdict::unknown, [=, this] {
    answer(Verdict::ok, simulation_.call(question == serve::Question::mind ? "mind" : "get", serve::quoted_json(key)));
  });
}

void LiveRun::submit(const protocol::Command& command, const serve::Answer& answer) {
  const auto report = [this](const protocol::Outcome& outcome) {
    if (!outcome.error.empty()) feed_.notify("A command failed: " + outcome.error);
  };
  when_still(answer, Verdict::bad, [=, this] {
    engine::check_command(simulation_, command);
    const int64_t tick = command.tick.value_or(simulation_.tick() + 1);
    switch (runner_.submit(command, report)) {
      case engine::Admission::accepted: return answer(Verdict::ok, fmt::format(R"({{"tick":{}}})", tick));
      case engine::Admission::full: return answer(Verdict::busy, "too many commands are waiting for their tick");
      case engine::Admission::late: return answer(Verdict::bad, fmt::format("tick {} has passed", tick));
      case engine::Admission::ended: return answer(Verdict::unavailable, "the run has ended");
    }
  });
}

void LiveRun::refresh() {
  if (refreshing_.exchange(true)) return;
  const auto on_trouble = [this](Verdict, const std::string&) { refreshing_ = false; };
  when_still(on_trouble, Verdict::unavailable, [this] {
    refreshing_ = false;
    if (feed_.is_lacking()) feed_.publish(simulation_.frame(feed_.demand()));
  });
}

void LiveRun::when_still(const serve::Answer& answer, Verdict if_wrong, const std::function<void()>& job) {
  const bool posted = runner_.post([=, this](engine::Simulation&) {
    try {
      if (failed_) return answer(Verdict::unavailable, "the run has failed");
      job();
    } catch (const Fault& fault) {
      answer(if_wrong, fault.cause);
    } catch (const std::exception& error) {
      answer(Verdict::unavailable, error.what());
    }
  });
  if (!posted) answer(Verdict::busy, "too many requests are waiting for this tick to end");
}

}  // namespace skein::cli
