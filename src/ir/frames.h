#pragma once

#include "ir/kernel.h"

namespace skein::ir {

/// Gives each pause, and each `later`, every value that the code after it needs when the kernel is entered there.
/// Needs:  a simplified kernel.
/// Leaves: the arguments that they had as their first. The row, the id and the prologue's values are never added.
/// Gives the length of the longest frame.
size_t complete_frames(Kernel& kernel);

}  // namespace skein::ir
