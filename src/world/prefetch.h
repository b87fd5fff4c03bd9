#pragma once

#include <cstddef>

namespace skein::world {

constexpr size_t kCacheLine = 64;

/// Asks for memory that will soon be used. Many lines come at once this way, in little more than the time of one.
inline void prefetch(const void* start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
    asm volatile("");  // Otherwise GCC takes a function that only prefetches for one that does nothing, and drops it.
  }
}

}  // namespace skein::world
