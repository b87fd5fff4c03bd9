#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "base/fault.h"

namespace skein::fuzz {

/// Each target defines this. It may throw Fault; any other exception, a crash or a hang is a find.
void read(std::string_view input);

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

}  // namespace skein::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  try {
    skein::fuzz::read({reinterpret_cast<const char*>(bytes), size});
  } catch (const skein::Fault& fault) {
    skein::fuzz::require(!fault.place.file.empty() && *fault.what() != '\0', "a fault names no file");
  }
  return 0;
}
