#pragma once

#include <memory>
#include <vector>

#include "cli/run_options.h"
#include "protocol/observer.h"

namespace skein::cli {

using Outputs = std::vector<std::unique_ptr<protocol::Observer>>;

/// An observer for each file that the options ask for, to attach to the runner of a loaded simulation.
/// Failure: throws before any file is touched if a name is unknown, a file cannot be written, or one would overwrite
///          another output or something that the run reads.
[[nodiscard]] Outputs open_outputs(const RunOptions& options, engine::Simulation& simulation);

/// Whether one of them is standard output ("-").
[[nodiscard]] bool outputs_use_stdout(const RunOptions& options);

}  // namespace skein::cli
