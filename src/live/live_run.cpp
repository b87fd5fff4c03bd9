#include "live/live_run.h"

#include <fmt/core.h>

#include "engine/commands.h"
#include "serve/messages.h"

namespace skein::live {

using serve::Verdict;

LiveRun::LiveRun(run::Request request, serve::Feed& feed) : feed_(feed), run_(std::move(request)) {
  runner().attach(*this);
}

void LiveRun::ask(serve::Question question, const std::string& key, const serve::Answer& answer) {
  when_still(answer, Verdict::unknown, [=, this] {
    if (question == serve::Question::mind) {
      answer(Verdict::ok, simulation().call("mind", serve::quoted_json(key)));
    } else {
      answer(Verdict::ok, engine::read_key(simulation(), key));
    }
  });
}

void LiveRun::submit(const protocol::Command& command, const serve::Answer& answer) {
  const auto report = [this](const protocol::Outcome& outcome) {
    if (!outcome.error.empty()) feed_.notify("A command failed: " + outcome.error);
  };
  when_still(answer, Verdict::bad, [=, this] {
    engine::check_command(simulation(), command);
    const int64_t tick = command.tick.value_or(simulation().tick() + 1);
    switch (runner().submit(command, report)) {
      case engine::Admission::accepted: return answer(Verdict::ok, fmt::format(R"({{"tick":{}}})", tick));
      case engine::Admission::full: return answer(Verdict::busy, "too many commands are waiting for their tick");
      case engine::Admission::late: return answer(Verdict::bad, fmt::format("tick {} has passed", tick));
      case engine::Admission::ended: return answer(Verdict::unavailable, "the run has ended");
    }
  });
}

void LiveRun::refresh() {
  const bool already_asked = refreshing_.exchange(true);
  if (already_asked) return;

  const auto on_trouble = [this](Verdict, const std::string&) { refreshing_ = false; };
  when_still(on_trouble, Verdict::unavailable, [this] {
    refreshing_ = false;
    if (feed_.is_lacking()) feed_.publish(simulation().frame(feed_.demand()));
  });
}

void LiveRun::when_still(const serve::Answer& answer, Verdict if_wrong, const std::function<void()>& job) {
  const bool posted = runner().post([=, this](engine::Simulation&) {
    try {
      if (failed_) {
        answer(Verdict::unavailable, "the run has failed");
      } else {
        job();
      }
    } catch (const Fault& fault) {
      answer(if_wrong, fault.cause);
    } catch (const std::exception& error) {
      answer(Verdict::unavailable, error.what());
    }
  });
  if (!posted) answer(Verdict::busy, "too many requests are waiting for this tick to end");
}

}  // namespace skein::live
