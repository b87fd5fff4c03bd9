#include "engine/stepper.h"

#include <utility>

#include "engine/commands.h"

namespace skein::engine {

Stepper::Stepper(Simulation& simulation, Inbox& inbox, OnOutcome on_failed_command)
    : simulation_(simulation), inbox_(inbox), on_failed_command_(std::move(on_failed_command)) {}

void Stepper::step() {
  outcomes_.clear();
  const int64_t tick = simulation_.tick() + 1;
  batch_ = inbox_.take(tick);
  if (batch_.empty()) {
    simulation_.step();
    return;
  }
  const auto try_those = [&](bool early) {
    for (Inbox::Letter& letter : batch_) {
      if (letter.command.early == early) try_command(letter, tick);
    }
  };
  try_those(true);
  simulation_.step([&] { try_those(false); });
}

void Stepper::try_command(Inbox::Letter& letter, int64_t tick) {
  protocol::Outcome outcome{letter.command, {}};
  outcome.command.tick = tick;
  try {
    outcome.error = apply_command(simulation_, letter.command);
  } catch (const Fault& fault) {
    const bool from_a_file = !letter.command.place.file.empty();
    if (from_a_file) throw Fault(fault.cause, letter.command.place);
    outcome.error = fault.cause;
  }

  if (!outcome.error.empty() && on_failed_command_) on_failed_command_(outcome);
  const OnOutcome done = std::exchange(letter.done, {});
  if (done) done(outcome);
  outcomes_.push_back(std::move(outcome));
}

void Stepper::close() {
  // A tick that failed may have left some of its own batch untried.
  for (Inbox::Letter& letter : inbox_.close()) batch_.push_back(std::move(letter));
  for (const Inbox::Letter& letter : batch_) {
    if (letter.done) letter.done({letter.command, "the run ended before this command's turn"});
  }
  batch_.clear();
}

}  // namespace skein::engine
