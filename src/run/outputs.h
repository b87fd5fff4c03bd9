#pragma once

#include <memory>
#include <vector>

#include "protocol/observer.h"
#include "run/request.h"

namespace skein::run {

using Outputs = std::vector<std::unique_ptr<protocol::Observer>>;

/// An observer for each file that the request asks for, to attach to the runner of a loaded simulation.
/// Failure: throws before any file is touched if a name is unknown, a file cannot be written, or one would overwrite
///          another output or something that the run reads.
[[nodiscard]] Outputs open_outputs(const Request& request, engine::Simulation& simulation);

}  // namespace skein::run
