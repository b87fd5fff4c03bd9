#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "platform/vectorised.h"

// Between a host's type and a column's, numbers pass as doubles, a block at a time. A block stays in the nearest cache,
// so that costs little, and there is a loop for each type and not for each pair of them.
namespace skein::world::blocks {

inline constexpr size_t kSize = 1024;
using Block = std::array<double, kSize>;

template <class T>
[[nodiscard]] inline T canonical(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(value) ? T(NAN) : value;
  return value;
}

/// Takes every `step`th number. The steps of vectors have loops of their own, which the compiler can vectorise.
template <class T>
SKEIN_VECTORISED void widen(const T* from, size_t step, size_t count, double* __restrict to) {
  if (step == 1) {
    for (size_t i = 0; i < count; ++i) to[i] = double(from[i]);
  } else if (step == 2) {
    for (size_t i = 0; i < count; ++i) to[i] = double(from[2 * i]);
  } else {
    for (size_t i = 0; i < count; ++i) to[i] = double(from[step * i]);
  }
}

/// The reverse. Each number must be one that the type can hold.
template <class T>
SKEIN_VECTORISED void narrow(const double* from, size_t count, T* __restrict to, size_t step) {
  if (step == 1) {
    for (size_t i = 0; i < count; ++i) to[i] = canonical(T(from[i]));
  } else {
    for (size_t i = 0; i < count; ++i) to[step * i] = canonical(T(from[i]));
  }
}

template <class T>
SKEIN_VECTORISED void copy(const T* from, size_t count, T* __restrict to) {
  for (size_t i = 0; i < count; ++i) to[i] = canonical(from[i]);
}

}  // namespace skein::world::blocks
