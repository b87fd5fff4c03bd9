#include "cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "cli/csv_outputs.h"
#include "record/recorder.h"

namespace skein::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> output_files(const RunOptions& options) {
  std::vector<std::string> files;
  if (!options.record_file.empty()) files.push_back(options.record_file);
  if (!options.metrics_file.empty()) files.push_back(options.metrics_file);
  for (const auto& [kind, file] : options.dumps) files.push_back(file);
  for (const auto& [log, file] : options.logs) files.push_back(file);
  return files;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  return fs::weakly_canonical(fs::absolute(a), ignored) == fs::weakly_canonical(fs::absolute(b), ignored);
}

void check_writable(const std::string& file) {
  std::error_code ignored;
  // The "." makes this fail if the parent is not a folder.
  const fs::path target = fs::exists(file, ignored) ? fs::path(file) : fs::path(file).parent_path() / ".";
  int error = access(target.c_str(), W_OK) == 0 ? 0 : errno;
  if (fs::is_directory(file, ignored)) error = EISDIR;
  if (error != 0) throw Fault("cannot write this file: " + std::generic_category().message(error), {file});
}

std::vector<fs::path> input_files(const RunOptions& options, const engine::Simulation& simulation) {
  std::vector<fs::path> inputs{options.model.model};
  if (!options.commands_file.empty()) inputs.emplace_back(options.commands_file);
  const fs::path folder = inputs.front().parent_path();
  for (const auto& [name, bytes] : simulation.files()) inputs.push_back(folder / name);
  return inputs;
}

std::unique_ptr<record::Recorder> recorder(const RunOptions& options, const engine::RunPlan& plan,
                                           const engine::Simulation& simulation) {
  if (options.record_file == "-") throw UsageError("--record needs a file, not standard output");
  record::Origin origin{.release = SKEIN_VERSION,
                        .model = fs::path(options.model.model).filename(),
                        .seed = options.model.seed,
                        .settings = options.model.settings,
                        .script = plan.script};
  origin.frame_every = options.record_every.value_or(origin.frame_every);
  return std::make_unique<record::Recorder>(options.record_file, std::move(origin), simulation.files(), options.force);
}

}  // namespace

void check_output_files(const std::vector<std::string>& files, const std::vector<fs::path>& inputs) {
  std::vector<fs::path> taken;
  for (const std::string& file : files) {
    if (file != "-") check_writable(file);
    const auto clashes = [&](const fs::path& other) { return is_same_file(file, other); };
    if (std::ranges::any_of(inputs, clashes)) throw UsageError(fmt::format("{} is an input of this run", file));
    if (std::ranges::any_of(taken, clashes)) throw UsageError(fmt::format("{} is named for two outputs", file));
    taken.emplace_back(file);
  }
}

int find_table(const protocol::Schema& schema, const std::string& name, bool log) {
  std::vector<std::string> known;
  for (int kind = 0; const protocol::KindInfo& info : schema.kinds) {
    const bool suits = (info.role == protocol::Role::log) == log;
    if (suits && info.name == name) return kind;
    if (info.name == name) throw Fault(fmt::format("'{}' is written by {}", name, log ? "--dump" : "--log"));
    if (suits && info.role != protocol::Role::globals) known.push_back(info.name);
    ++kind;
  }
  const std::string_view noun = log ? "log" : "kind";
  throw Fault(fmt::format("{}: the model has no {} '{}'\n{}", log ? "--log" : "--dump", noun, name,
                          known.empty() ? "It has none." : fmt::format("Its {}s: {}.", noun, fmt::join(known, ", "))));
}

Outputs open_outputs(const RunOptions& options, const engine::RunPlan& plan, engine::Simulation& simulation) {
  const protocol::Schema& schema = *simulation.schema();
  check_output_files(output_files(options), input_files(options, simulation));
  if (options.record_every && options.record_file.empty()) throw UsageError("--record-every needs --record");
  for (const auto& [log, file] : options.logs) find_table(schema, log, true);

  Outputs outputs;
  for (const auto& [kind, file] : options.dumps) {
    outputs.push_back(dump_output(schema, find_table(schema, kind, false), file));
  }
  if (!options.record_file.empty()) outputs.push_back(recorder(options, plan, simulation));
  // From here on, files are made.
  if (!options.metrics_file.empty()) outputs.push_back(metrics_output(schema, options.metrics_file));
  for (const auto& [log, file] : options.logs) {
    outputs.push_back(log_output(schema, find_table(schema, log, true), file));
  }
  return outputs;
}

bool outputs_use_stdout(const RunOptions& options) { return std::ranges::count(output_files(options), "-") > 0; }

}  // namespace skein::cli
