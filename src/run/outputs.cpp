#include "run/outputs.h"

#include <filesystem>

#include "record/recorder.h"
#include "run/csv_outputs.h"
#include "run/file_guard.h"
#include "run/usage_error.h"

namespace skein::run {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> input_files(const Request& request, const engine::Simulation& simulation) {
  std::vector<fs::path> inputs{request.model.model};
  if (!request.commands_file.empty()) inputs.emplace_back(request.commands_file);
  const fs::path folder = inputs.front().parent_path();
  for (const auto& [name, bytes] : simulation.files()) inputs.push_back(folder / name);
  return inputs;
}

std::unique_ptr<record::Recorder> recorder(const Request& request, const engine::Simulation& simulation) {
  const OutputFiles& files = request.outputs;
  if (files.recording == "-") throw UsageError("--record needs a file, not standard output");
  record::Origin origin{.release = SKEIN_VERSION,
                        .model = fs::path(request.model.model).filename(),
                        .seed = request.model.seed,
                        .settings = request.model.settings,
                        .script = request.plan.script};
  origin.frame_every = files.record_every.value_or(origin.frame_every);
  return std::make_unique<record::Recorder>(files.recording, std::move(origin), simulation.files(),
                                            files.replace_recording);
}

}  // namespace

Outputs open_outputs(const Request& request, engine::Simulation& simulation) {
  const OutputFiles& files = request.outputs;
  const protocol::Schema& schema = *simulation.schema();
  check_output_files(files.names(), input_files(request, simulation));
  if (files.record_every && files.recording.empty()) throw UsageError("--record-every needs --record");
  for (const TableFile& log : files.logs) find_log(schema, log.table);

  Outputs outputs;
  for (const TableFile& dump : files.dumps) {
    outputs.push_back(dump_output(schema, find_kind(schema, dump.table), dump.file));
  }
  if (!files.recording.empty()) outputs.push_back(recorder(request, simulation));
  // From here on, files are made.
  if (!files.metrics.empty()) outputs.push_back(metrics_output(schema, files.metrics));
  for (const TableFile& log : files.logs) outputs.push_back(log_output(schema, find_log(schema, log.table), log.file));
  return outputs;
}

}  // namespace skein::run
