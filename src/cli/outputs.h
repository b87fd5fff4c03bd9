#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/run_options.h"
#include "protocol/observer.h"

namespace skein::cli {

using Outputs = std::vector<std::unique_ptr<protocol::Observer>>;

/// An observer for each file that the options ask for, to attach to the runner of a loaded simulation.
/// Failure: throws before any file is touched if a name is unknown, a file cannot be written, or one would overwrite
///          another output or something that the run reads.
[[nodiscard]] Outputs open_outputs(const RunOptions& options, const engine::RunPlan& plan,
                                   engine::Simulation& simulation);

/// Whether one of them is standard output ("-").
[[nodiscard]] bool outputs_use_stdout(const RunOptions& options);

/// Throws if one of `files` cannot be written, is named twice, or is one of the `inputs`.
void check_output_files(const std::vector<std::string>& files, const std::vector<std::filesystem::path>& inputs);

/// The index of a log, or else of a kind. Throws a Fault that lists those there are.
int find_table(const protocol::Schema& schema, const std::string& name, bool log);

}  // namespace skein::cli
