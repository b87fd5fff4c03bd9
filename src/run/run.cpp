#include "run/run.h"

#include <fmt/core.h>

#include <utility>

#include "platform/assert.h"
#include "run/start.h"

namespace skein::run {

Run::Run(Request request) : request_(std::move(request)), start_(start(request_)), runner_(simulation(), plan()) {}

engine::RunPlan Run::plan() {
  engine::RunPlan plan = request_.plan;
  plan.set_up = request_.from.file.empty();
  plan.script = start_.waiting;
  plan.on_failed_command = warn_of_failed_commands(request_.model.warn);
  plan.before_publishing = [this] { outputs_->before_publishing(); };
  if (request_.check_rollback > 0) {
    rollback_check_.emplace(simulation(), request_.check_rollback);
    plan.after_tick = [this](const auto& commands) { rollback_check_->after_tick(commands); };
  }
  return plan;
}

void Run::prepare_outputs() {
  outputs_.emplace(request_, simulation(), start_.waiting);
  for (protocol::Observer* const observer : outputs_->observers()) runner_.attach(*observer);
}

Summary Run::go(Remote& remote) {
  SKEIN_ASSERT(outputs_.has_value());
  const int64_t first_tick = simulation().tick();
  try {
    remote.drive(simulation(), runner_, request_.plan.ticks);
  } catch (const std::exception&) {
    outputs_->after_failure();
    throw;
  }

  outputs_->after_success(simulation());
  Summary summary = summarise(simulation(), runner_.stats());
  summary.first_tick = first_tick;
  return summary;
}

void Run::warn_of_unused_commands() const {
  const bool are_kept = !request_.outputs.save.empty();
  if (are_kept || !request_.model.warn) return;
  const int64_t last_tick = start_.simulation->tick();
  for (const protocol::Command& command : request_.plan.script) {
    if (command.tick.value_or(1) <= last_tick) continue;
    request_.model.warn(fmt::format("{}:{}: warning: the run ended at tick {}, before this command's turn",
                                    command.place.file, command.place.line, last_tick));
    return;
  }
}

}  // namespace skein::run
