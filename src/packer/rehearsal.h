#pragma once

#include <map>
#include <string>

#include "packer/objects.h"
#include "run/request.h"

namespace skein::packer {

/// Finds the kernels that a model can need, and gives the files that it has read.
///
/// A kernel depends on the shape of what its function has captured, and only running the model shows that. So the model
/// is run for the plan's ticks, with its own params and then with the request's. Each run ends by lowering every rule,
/// and every handler for each sort of argument, under every value of the params that are booleans or choices. Where
/// loading reads such a param, each value needs a run of its own, which is short.
/// Failure: throws the model's Fault, unless that is under a value that the request did not ask for.
[[nodiscard]] std::map<std::string, std::string> rehearse(const run::Request& request, Objects& objects);

}  // namespace skein::packer
