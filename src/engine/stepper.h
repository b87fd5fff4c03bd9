#pragma once

#include <vector>

#include "engine/inbox.h"
#include "engine/simulation.h"

namespace skein::engine {

/// One tick with its commands: what a Runner repeats at a pace, and a host program asks for by hand.
/// Order:    commands are tried as the tick begins, in the order that the inbox gives them. Early ones come before.
/// Threads:  the tick's.
/// Lifetime: the simulation and the inbox outlive it.
/// Failure:  throws the model's Fault, or one at the line of a command from a file that is wrong for the model. Any
///           other command fails alone, and goes to `on_failed_command` if there is one.
class Stepper {
 public:
  Stepper(Simulation& simulation, Inbox& inbox, OnOutcome on_failed_command);

  void step();
  /// Of the commands that the latest tick tried.
  [[nodiscard]] const std::vector<protocol::Outcome>& outcomes() const { return outcomes_; }
  /// Closes the inbox, and tells whoever still waits for a command that its turn will not come.
  void close();

 private:
  void try_command(Inbox::Letter& letter, int64_t tick);

  Simulation& simulation_;
  Inbox& inbox_;
  const OnOutcome on_failed_command_;
  std::vector<Inbox::Letter> batch_;  // A letter that has been answered has no `done`.
  std::vector<protocol::Outcome> outcomes_;
};

}  // namespace skein::engine
