#include "run/rerun.h"

#include <fmt/core.h>

#include <utility>

namespace skein::run {

Rerun::Rerun(const record::Recording& recording, engine::Options options, Remote& remote)
    : recording_(recording), remote_(remote), verifier_(recording, SKEIN_VERSION) {
  options.model = recording.origin().model;
  options.seed = recording.origin().seed;
  options.settings = recording.origin().settings;
  options.files = recording.files();
  try {
    simulation_ = std::make_unique<engine::Simulation>(std::move(options));
  } catch (const Fault& fault) {
    verifier_.conclude(0, &fault);  // Given a fault, it always throws.
  }
}

protocol::RunStats Rerun::advance_to(int64_t tick, Then then) {
  engine::Runner runner(
      *simulation_,
      {.ticks = tick, .goes_on = then == Then::go_on, .set_up = !is_set_up_, .script = recording_.commands()});
  is_set_up_ = true;
  runner.attach(verifier_);
  try {
    remote_.drive(*simulation_, runner, tick);
  } catch (const Fault& fault) {
    verifier_.conclude(tick, &fault);
  }

  if (remote_.was_stopped() && simulation_->tick() < tick) {
    throw Fault(fmt::format("the replay was stopped at tick {} of {}", simulation_->tick(), tick));
  }
  verifier_.conclude(tick, nullptr);
  return runner.stats();
}

}  // namespace skein::run
