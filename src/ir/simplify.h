#pragma once

#include "ir/kernel.h"

namespace skein::ir {

/// Turns blocks whose exits all stand at their end into plain `if`s, which need no masks. Then drops the instructions,
/// results and symbols that nothing uses.
/// Needs:  no region left open.
/// Leaves: all that acts or may fail, in its order.
void simplify(Kernel& kernel);

}  // namespace skein::ir
