#pragma once

#include <optional>
#include <string>

#include "ir/kernel.h"

namespace skein::ir {

/// Checks a finished kernel against all that kernel.h says: the operands and results of each operation, the symbols,
/// the ends of regions, and that each value is defined once, before its uses and not in a loop that they follow.
/// Returns the first flaw, which is a bug in whatever made the kernel.
[[nodiscard]] std::optional<std::string> verify(const Kernel& kernel);

}  // namespace skein::ir
