#pragma once

#include "kernels/cache.h"

namespace skein::codegen {

/// The kernels of this process, with LLVM as the back end for this processor. It lasts as long as the process.
[[nodiscard]] kernels::Cache& native_kernels();

/// How hard LLVM works at a kernel. No result depends on it.
enum class Effort : bool {
  full,
  least  ///< Slow code, made quickly. It is for tests that run very many kernels, each only a little.
};

/// It holds for the whole process.
void set_effort(Effort effort);

}  // namespace skein::codegen
