#pragma once

#include "run/load.h"
#include "run/request.h"

namespace skein::run {

/// Loads a request's model, or the save that it starts from with the request's seed and params put in. `waiting` is
/// then the run's whole script: the save's commands, and those of the request that are neither past nor among them.
/// Failure: throws Fault or UsageError.
[[nodiscard]] Loaded start(const Request& request);

}  // namespace skein::run
