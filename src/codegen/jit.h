#pragma once

#include "kernels/cache.h"

namespace skein::codegen {

/// The kernels of this process, with LLVM as the back end for this processor. It lasts as long as the process.
[[nodiscard]] kernels::Cache& native_kernels();

}  // namespace skein::codegen
