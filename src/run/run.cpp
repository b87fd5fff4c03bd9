#include "run/run.h"

#include <fmt/core.h>

#include <utility>

namespace skein::run {
namespace {

engine::RunPlan plan_of(const Request& request) {
  engine::RunPlan plan = request.plan;
  plan.on_failed_command = warn_of_failed_commands(request.model.warn);
  return plan;
}

}  // namespace

Run::Run(Request request)
    : request_(std::move(request)), simulation_(request_.model), runner_(simulation_, plan_of(request_)) {}

void Run::open_outputs() {
  outputs_ = run::open_outputs(request_, simulation_);
  for (const auto& output : outputs_) runner_.attach(*output);
}

Summary Run::go(Remote& remote) {
  remote.drive(simulation_, runner_, request_.plan.ticks);
  // Other threads may still be asking questions, and this takes its turn among them.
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
