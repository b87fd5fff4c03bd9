// A Session as a value: its snapshots, saves and recordings.
#include <fmt/core.h>

#include "base/random.h"
#include "run/file_guard.h"
#include "run/save.h"
#include "run/session.h"

namespace skein::run {

Session::Snapshot Session::snapshot() {
  const Lock lock = enter();
  Snapshot taken{.run = simulation_->snapshot(), .waiting = inbox_.waiting(), .history = *history_};
  if (tape_) taken.mark = tape_->mark();
  return taken;
}

void Session::restore(const Snapshot& snapshot) {
  const Lock lock = enter_to_read();
  const bool can_be_recorded = !tape_ || (snapshot.mark && tape_->has(*snapshot.mark));
  if (!can_be_recorded) {
    throw Fault(
        "this snapshot is not of the recorded run, so going on from it cannot be recorded\n"
        "It is of another simulation, or of ticks that a restore has undone. Restore it into a copy.",
        {tape_->file()});
  }
  simulation_->restore(*snapshot.run);

  failure_ = nullptr;
  is_as_set_up_ = false;
  inbox_.start_over(simulation_->tick(), snapshot.waiting);
  history_ = snapshot.history;
  if (tape_) tape_->go_to(*snapshot.mark);
  tell_watcher();
}

uint64_t Session::state_hash() {
  const Lock lock = enter();
  uint64_t hash = simulation_->state_hash();
  for (const protocol::Command& command : inbox_.waiting())
    hash = mix(hash) ^ hash_text(protocol::command_text(command));
  return hash;
}

Moment Session::moment() {
  const Lock lock = enter();
  return moment_of(*simulation_, inbox_.waiting());
}

std::string Session::save_bytes() {
  const Lock lock = enter();
  return run::save_bytes(*simulation_, inbox_.waiting());
}

void Session::save(const std::string& file) {
  const Lock lock = enter();
  guard_output(file);
  write_save(file, run::save_bytes(*simulation_, inbox_.waiting()));
}

void Session::guard_output(const std::string& file) const {
  if (file == "-") throw Fault("this needs a file, not standard output");
  FileGuard guard;
  if (!source_.empty()) guard.add_inputs(source_, simulation_->files());
  if (tape_) guard.add_output_recording(tape_->file());
  guard.add_output_recording(file);
}

void Session::record(const RecordingPlan& plan) {
  const Lock lock = enter();
  if (tape_) throw Fault("this run is being recorded already", {tape_->file()});
  guard_output(plan.file);
  if (!is_as_set_up_) std::ignore = simulation_->snapshot();  // It throws if there can be no first checkpoint.
  tape_ = std::make_unique<Tape>(*simulation_, origin_of(*simulation_, inbox_.waiting(), !is_as_set_up_), plan,
                                 [this](const std::string& text) { warn(text); });
}

void Session::end_recording() {
  const Lock lock = enter_to_read();
  const std::unique_ptr<Tape> tape = std::move(tape_);
  if (tape) tape->close(!failure_);
}

}  // namespace skein::run
