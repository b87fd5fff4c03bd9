#pragma once

#include "base/embedded.h"

namespace skein {

/// One file: all of this folder's sources, as LLVM bitcode.
[[nodiscard]] std::span<const EmbeddedFile> device_bitcode();

}  // namespace skein
