#include "run/rerun.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/commands.h"

namespace skein::run {
namespace {

std::string give_again(std::deque<protocol::HostAnswer>& answers, const std::string& name) {
  if (answers.empty() || answers.front().name != name) {
    throw Fault(fmt::format("the recorded run did not call the host's '{}' here", name));
  }
  protocol::HostAnswer answer = std::move(answers.front());
  answers.pop_front();
  if (answer.failed) throw Fault(answer.text);
  return std::move(answer.text);
}

}  // namespace

std::optional<int64_t> checkpoint_before(const record::Recording& recording, int64_t tick) {
  const std::vector<int64_t>& stored = recording.checkpoint_ticks();
  const auto after = std::ranges::upper_bound(stored, tick);
  if (after == stored.begin()) return std::nullopt;
  return *std::prev(after);
}

Rerun::Rerun(const record::Recording& recording, std::optional<int64_t> checkpoint, int64_t last_tick,
             engine::Options options)
    : recording_(recording),
      checkpoint_(checkpoint),
      last_tick_(last_tick),
      verifier_(recording, SKEIN_VERSION, first_tick(), last_tick) {
  options.model = recording.origin().model;
  options.seed = recording.origin().seed;
  options.settings = recording.origin().settings;
  options.files = recording.files();
  options.other_files_on_disk = false;
  options.host = [answers = answers_, host = std::move(options.host)](const std::string& name,
                                                                      const std::string& json) {
    return *answers ? give_again(**answers, name) : engine::ask_host(host, name, json);
  };
  try {
    // From setup, the hashes show whatever has changed. A checkpoint would hide it.
    if (checkpoint_) recording.check_inputs();
    using Before = engine::Simulation::Before;
    simulation_ =
        std::make_unique<engine::Simulation>(std::move(options), checkpoint_ ? Before::restore : Before::setup);
    if (checkpoint_) restore_checkpoint();
  } catch (const Fault& fault) {
    verifier_.conclude(first_tick(), &fault);  // Given a fault, it always throws.
  }
}

void Rerun::restore_checkpoint() {
  const std::shared_ptr<const protocol::Frame> frame = recording_.frame(first_tick());
  if (frame->tick != first_tick()) throw recording_.damaged(fmt::format("tick {} has no frame", first_tick()));
  const std::string checkpoint = recording_.checkpoint(*frame);
  try {
    simulation_->restore(*frame, checkpoint);
  } catch (Fault& fault) {
    if (fault.place.file.empty()) fault.place.file = recording_.path();
    throw;
  }
  if (simulation_->hash() != frame->hash) {
    throw recording_.damaged(fmt::format("the agents of tick {} do not have that tick's hash", frame->tick));
  }
}

protocol::RunStats Rerun::go(Then then, Remote& remote) {
  const std::vector<protocol::HostAnswer> answers = recording_.answers(first_tick() + 1, last_tick_);
  answers_->emplace(answers.begin(), answers.end());
  engine::Runner runner(*simulation_, {.ticks = last_tick_,
                                       .goes_on = then == Then::go_on,
                                       .set_up = !checkpoint_,
                                       .script = recording_.commands(first_tick() + 1, last_tick_)});
  runner.attach(verifier_);
  try {
    remote.drive(*simulation_, runner, last_tick_);
  } catch (const Fault& fault) {
    verifier_.conclude(last_tick_, &fault);
  }
  answers_->reset();

  if (remote.was_stopped() && simulation_->tick() < last_tick_) {
    throw Fault(fmt::format("the replay was stopped at tick {} of {}", simulation_->tick(), last_tick_));
  }
  verifier_.conclude(last_tick_, nullptr);
  return runner.stats();
}

}  // namespace skein::run
