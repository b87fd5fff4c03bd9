#include "run/rollback_check.h"

#include <fmt/core.h>

#include <ranges>

#include "engine/stepper.h"
#include "run/diff.h"

namespace skein::run {

void RollbackCheck::after_tick(const std::vector<protocol::Outcome>& commands) {
  Tick latest{.snapshot = simulation_.snapshot(), .state_hash = simulation_.state_hash()};
  for (const protocol::Outcome& outcome : commands) latest.commands.push_back(outcome.command);
  ticks_.push_back(std::move(latest));
  if (std::ssize(ticks_) > depth_ + 1) ticks_.pop_front();

  simulation_.restore(*ticks_.front().snapshot);
  const int64_t gone_back_to = simulation_.tick();
  compare_with(ticks_.front(), gone_back_to);
  for (const Tick& tick : ticks_ | std::views::drop(1)) {
    engine::Inbox inbox(tick.commands, 0);
    engine::Stepper(simulation_, inbox, {}).step();
    compare_with(tick, gone_back_to);
  }
}

void RollbackCheck::compare_with(const Tick& first_time, int64_t gone_back_to) {
  if (simulation_.state_hash() == first_time.state_hash) return;
  const Moment again = moment_of(simulation_, {});
  simulation_.restore(*first_time.snapshot);
  std::string found = differences_text(differences(moment_of(simulation_, {}), again));
  if (!found.empty()) found.pop_back();
  throw Fault(
      fmt::format("after a rollback to tick {}, tick {} is not as it was\nThe first time against the second:\n{}",
                  gone_back_to, again.frame->tick, found));
}

}  // namespace skein::run
