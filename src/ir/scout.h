#pragma once

#include <optional>

#include "ir/kernel.h"

namespace skein::ir {

/// Makes a kernel that finds which of other agents' elements `kernel` will load, asks for their memory, and changes
/// nothing. Run just before, for the same agents, it has many trips to memory under way at once, where the kernel
/// alone would wait for each in turn. It may fail where the kernel would, and nobody need heed that.
/// Needs: a kernel for agents that act all at once. `dense` is as for `find_spreads`.
/// Gives nothing if there is no such load, or if the way to one cannot be followed without acting.
[[nodiscard]] std::optional<Kernel> make_scout(const Kernel& kernel, bool dense);

}  // namespace skein::ir
