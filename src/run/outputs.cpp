#include "run/outputs.h"

#include <utility>

#include "record/recorder.h"
#include "run/save.h"
#include "run/trace.h"
#include "run/usage_error.h"

namespace skein::run {
namespace {

std::unique_ptr<record::Recorder> recorder(const Request& request, const engine::Simulation& simulation,
                                           const std::vector<protocol::Command>& script) {
  const OutputFiles& files = request.outputs;
  record::Origin origin = origin_of(simulation, script, !request.from.file.empty() || !request.plan.set_up);
  origin.frame_every = files.record_every.value_or(origin.frame_every);
  return std::make_unique<record::Recorder>(files.recording, std::move(origin), simulation.files(),
                                            files.replace_recording, request.model.warn);
}

}  // namespace

Outputs::Outputs(const Request& request, const engine::Simulation& simulation,
                 const std::vector<protocol::Command>& script)
    : request_(request), simulation_(simulation), script_(script) {
  const OutputFiles& files = request.outputs;
  if (files.recording == "-") throw UsageError("--record needs a file, not standard output");
  if (!files.save.empty() && is_stream(files.save)) throw UsageError("--save needs a regular file");
  guard_files();
  if (files.record_every && files.recording.empty()) throw UsageError("--record-every needs --record");

  const protocol::Schema& schema = *simulation.schema();
  if (!files.metrics.empty()) growing_tables_.push_back(metrics_output(files.metrics));
  for (const TableFile& log : files.logs) growing_tables_.push_back(log_output(find_log(schema, log.table), log.file));
  for (const TableFile& dump : files.dumps) {
    whole_outputs_.push_back(dump_output(schema, find_kind(schema, dump.table), dump.file));
  }
  if (!files.recording.empty()) whole_outputs_.push_back(recorder(request, simulation, script));
}

void Outputs::guard_files() {
  const OutputFiles& files = request_.outputs;
  // The trace is first, so that it is given up even if another output is refused too.
  if (!files.trace.empty()) guard_.add_output(files.trace);
  if (!request_.commands_file.empty()) guard_.add_input(request_.commands_file);
  if (!request_.from.file.empty()) guard_.add_input_recording(request_.from.file);
  check_new_inputs();

  if (!files.recording.empty()) guard_.add_output_recording(files.recording);
  if (!files.save.empty()) guard_.add_output_recording(files.save);
  if (!files.metrics.empty()) guard_.add_output(files.metrics);
  for (const TableFile& dump : files.dumps) guard_.add_output(dump.file);
  for (const TableFile& log : files.logs) guard_.add_output(log.file);
}

std::vector<protocol::Observer*> Outputs::observers() const {
  std::vector<protocol::Observer*> all;
  all.reserve(whole_outputs_.size() + growing_tables_.size());
  for (const auto& output : whole_outputs_) all.push_back(output.get());
  for (const auto& table : growing_tables_) all.push_back(table.get());
  return all;
}

void Outputs::before_publishing() {
  check_new_inputs();
  if (!have_begun_) begin();
}

void Outputs::after_failure() {
  try {
    check_new_inputs();
  } catch (const UsageError&) {
    for (const Backup& backup : backups_) {
      if (guard_.is_input(backup.file())) backup.restore();
    }
    throw;
  }
}

void Outputs::after_success(engine::Simulation& at_rest) const {
  if (request_.outputs.save.empty()) return;
  std::vector<protocol::Command> waiting = script_;
  std::erase_if(waiting, [&](const protocol::Command& command) { return command.tick.value_or(1) <= at_rest.tick(); });
  write_save(request_.outputs.save, save_bytes(at_rest, std::move(waiting)));
}

void Outputs::check_new_inputs() {
  if (request_.model.model.empty()) return;  // A save has the model's files in it.
  const auto& inputs = simulation_.files();
  if (inputs.size() == inputs_checked_) return;  // The list only grows.
  try {
    guard_.add_inputs(request_.model.model, inputs);
  } catch (const UsageError&) {
    if (request_.trace != nullptr && guard_.is_input(request_.outputs.trace)) request_.trace->give_up();
    throw;
  }
  inputs_checked_ = inputs.size();
}

void Outputs::begin() {
  have_begun_ = true;
  if (request_.trace != nullptr) request_.trace->allow_replacing();
  for (const auto& table : growing_tables_) {
    backups_.emplace_back(table->file());
    table->open(*simulation_.schema());
  }
}

}  // namespace skein::run
