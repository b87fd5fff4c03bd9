#include "live/writer.h"

#include <utility>

namespace skein::live {

Writer::Writer(run::Request request, std::shared_ptr<Stage> stage, std::vector<protocol::Command> script)
    : request_(std::move(request)),
      stage_(std::move(stage)),
      script_(std::move(script)),
      outputs_(request_, *stage_->simulation, script_) {
  for (protocol::Observer* const observer : outputs_.observers())
    channels_.emplace_back(*observer, request_.plan.lockstep, [this] { has_failed_ = true; });
}

std::chrono::nanoseconds Writer::write(const std::vector<protocol::Outcome>& commands) {
  outputs_.before_publishing();
  std::chrono::nanoseconds held{};
  for (engine::Channel& channel : channels_) held += channel.publish(*stage_->simulation, commands);
  if (has_failed_) std::rethrow_exception(close_channels(nullptr));
  return held;
}

void Writer::close() {
  if (const std::exception_ptr error = close_channels(stage_->simulation.get())) std::rethrow_exception(error);
  outputs_.after_success(*stage_->simulation);
}

void Writer::abandon() {
  std::ignore = close_channels(nullptr);  // The run's own fault comes first.
  outputs_.after_failure();
}

std::exception_ptr Writer::close_channels(engine::Simulation* if_sound) {
  std::exception_ptr first;
  for (engine::Channel& channel : channels_) {
    const std::exception_ptr error = channel.close(if_sound);
    if (!first) first = error;
  }
  channels_.clear();
  return first;
}

}  // namespace skein::live
