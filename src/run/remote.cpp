#include "run/remote.h"

namespace skein::run {

void Remote::stop() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  if (stretch_) stretch_->runner->stop();
}

void Remote::interrupt() {
  const std::scoped_lock lock(mutex_);
  if (stretch_) stretch_->simulation->interrupt();
}

bool Remote::was_stopped() const {
  const std::scoped_lock lock(mutex_);
  return stopped_;
}

bool Remote::has_begun() const {
  const std::scoped_lock lock(mutex_);
  return begun_;
}

bool Remote::is_closing_outputs() const {
  const std::scoped_lock lock(mutex_);
  return closing_outputs_ || (stretch_ && stretch_->runner->is_past_last_tick());
}

std::optional<Remote::Progress> Remote::progress() const {
  const std::scoped_lock lock(mutex_);
  if (!stretch_) return std::nullopt;
  return Progress{.first_tick = stretch_->first_tick,
                  .tick = stretch_->runner->stats().tick,
                  .last_tick = stretch_->last_tick,
                  .elapsed = Clock::now() - stretch_->begun};
}

void Remote::begin() {
  const std::scoped_lock lock(mutex_);
  begun_ = true;
}

void Remote::set_closing_outputs(bool closing) {
  const std::scoped_lock lock(mutex_);
  closing_outputs_ = closing;
}

void Remote::drive(engine::Simulation& simulation, engine::Runner& runner, std::optional<int64_t> last_tick) {
  begin();
  set_stretch(Stretch{&simulation, &runner, simulation.tick(), last_tick, Clock::now()});
  try {
    runner.run();
  } catch (const std::exception&) {
    set_stretch(std::nullopt);
    throw;
  }
  set_stretch(std::nullopt);
}

void Remote::set_stretch(const std::optional<Stretch>& stretch) {
  const std::scoped_lock lock(mutex_);
  stretch_ = stretch;
  if (stretch_ && stopped_) stretch_->runner->stop();
}

}  // namespace skein::run
