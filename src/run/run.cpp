#include "run/run.h"

#include <fmt/core.h>

#include <utility>

#include "platform/assert.h"

namespace skein::run {

Run::Run(Request request) : request_(std::move(request)), simulation_(request_.model), runner_(simulation_, plan()) {}

engine::RunPlan Run::plan() {
  engine::RunPlan plan = request_.plan;
  plan.on_failed_command = warn_of_failed_commands(request_.model.warn);
  plan.before_publishing = [this] { outputs_->before_publishing(); };
  return plan;
}

void Run::prepare_outputs() {
  outputs_.emplace(request_, simulation_);
  outputs_->attach_to(runner_);
}

Summary Run::go(Remote& remote) {
  SKEIN_ASSERT(outputs_.has_value());
  // Other threads may still ask questions after the end, so what follows it takes its turn among them.
  try {
    remote.drive(simulation_, runner_, request_.plan.ticks);
  } catch (const std::exception&) {
    runner_.between_ticks([&](engine::Simulation& /*at_rest*/) { outputs_->after_failure(); });
    throw;
  }

  Summary summary;
  runner_.between_ticks(
      [&](engine::Simulation& at_rest) { summary = summarise(at_rest, request_.model.seed, runner_.stats()); });
  return summary;
}

void Run::warn_of_unused_commands() const {
  if (!request_.model.warn) return;
  const int64_t last_tick = simulation_.tick();
  for (const protocol::Command& command : request_.plan.script) {
    if (command.tick.value_or(1) <= last_tick) continue;
    request_.model.warn(fmt::format("{}:{}: warning: the run ended at tick {}, before this command's turn",
                                    command.place.file, command.place.line, last_tick));
    return;
  }
}

}  // namespace skein::run
