#include "run/tape.h"

#include <utility>

#include "platform/assert.h"

namespace skein::run {
namespace {

uint64_t new_take() {
  static std::atomic<uint64_t> latest{0};
  return ++latest;
}

record::Origin spaced(record::Origin origin, const RecordingPlan& plan) {
  origin.frame_every = plan.frame_every.value_or(origin.frame_every);
  return origin;
}

std::shared_ptr<const engine::Snapshot> snapshot_if_any(engine::Simulation& simulation) {
  try {
    return simulation.snapshot();
  } catch (const Fault&) {
    return nullptr;
  }
}

}  // namespace

Tape::Tape(engine::Simulation& simulation, record::Origin origin, const RecordingPlan& plan,
           record::Recorder::Warn warn)
    : simulation_(simulation),
      file_(plan.file),
      recorder_(plan.file, spaced(std::move(origin), plan), simulation.files(), plan.replace, std::move(warn)),
      takes_{{simulation.tick(), new_take()}},
      last_recorded_(simulation.tick()),
      tick_(simulation.tick()) {
  const std::optional<protocol::FrameRequest> request = recorder_.request(tick_);
  recorder_.observe({.frame = simulation.frame(request.value_or(protocol::FrameRequest{}))});
  open_channel();
}

void Tape::open_channel() {
  channel_ = std::make_unique<engine::Channel>(recorder_, false, [this] { has_failed_ = true; });
}

// If the recording ends before the next tick, its last frame must be of the world that this tick's hash is of.
void Tape::expect_change() {
  if (pending_.changes.empty()) pending_.unchanged = snapshot_if_any(simulation_);
}

void Tape::add_change(protocol::Command change) {
  change.tick = tick_ + 1;
  change.early = true;
  pending_.changes.push_back(std::move(change));
}

void Tape::add_waiting(protocol::Command command) {
  command.tick = command.tick.value_or(tick_ + 1);
  pending_.waiting.push_back(std::move(command));
}

void Tape::add_answer(protocol::HostAnswer answer) {
  answer.tick = tick_ + 1;
  pending_.answers.push_back(std::move(answer));
}

void Tape::add_tick(const std::vector<protocol::Outcome>& commands) {
  cut_to(tick_);
  ++tick_;
  SKEIN_ASSERT(tick_ == simulation_.tick());
  last_recorded_ = tick_;

  Pending done = std::exchange(pending_, {});
  std::erase_if(done.waiting, [&](const protocol::Command& command) { return command.tick == tick_; });
  recorder_.add_notes(tick_, {std::move(done.waiting), std::move(done.answers), std::move(done.late_rows)});
  std::vector<protocol::Outcome> all;
  for (protocol::Command& change : done.changes) all.push_back({.command = std::move(change)});
  all.insert(all.end(), commands.begin(), commands.end());
  channel_->publish(simulation_, all);

  if (has_failed_) std::rethrow_exception(channel_->close(nullptr));
}

void Tape::cut_to(int64_t tick) {
  if (tick == last_recorded_) return;
  channel_.reset();  // It waits for the ticks that are on their way.
  recorder_.cut_back(tick);
  open_channel();
  takes_.erase(takes_.upper_bound(tick), takes_.end());
  takes_.emplace(tick + 1, new_take());
  last_recorded_ = tick;
}

uint64_t Tape::take_at(int64_t tick) const { return std::prev(takes_.upper_bound(tick))->second; }

Tape::Mark Tape::mark() const { return {.take = take_at(tick_), .tick = tick_, .pending = pending_}; }

bool Tape::has(const Mark& mark) const {
  const bool is_within = mark.tick >= takes_.begin()->first && mark.tick <= last_recorded_;
  return is_within && take_at(mark.tick) == mark.take;
}

void Tape::go_to(const Mark& mark) {
  SKEIN_ASSERT(has(mark));
  tick_ = mark.tick;
  pending_ = mark.pending;
}

void Tape::close(bool sound) {
  cut_to(tick_);
  std::vector<protocol::Command> left = pending_.changes;
  left.insert(left.end(), pending_.waiting.begin(), pending_.waiting.end());
  recorder_.add_notes(tick_ + 1, {std::move(left), pending_.answers, pending_.late_rows});

  const bool is_changed = !pending_.changes.empty();
  const std::exception_ptr error =
      sound && is_changed ? close_before_changes() : channel_->close(sound ? &simulation_ : nullptr);
  if (error) std::rethrow_exception(error);
}

std::exception_ptr Tape::close_before_changes() {
  const std::shared_ptr<const engine::Snapshot> present = snapshot_if_any(simulation_);
  if (!present || !pending_.unchanged) return channel_->close(nullptr);
  simulation_.restore(*pending_.unchanged);
  std::exception_ptr error = channel_->close(&simulation_);
  simulation_.restore(*present);
  return error;
}

}  // namespace skein::run
