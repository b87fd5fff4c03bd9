#pragma once

#include <string>

namespace skein::kernels {

/// Skein's version, and a digest of the code generator's sources. Kernels are good only for the release that made them.
[[nodiscard]] std::string release();

}  // namespace skein::kernels
