#pragma once

#include <algorithm>
#include <vector>

#include "world/stop_flag.h"

namespace skein::world {

/// `count` copies of `value`. The first write to a gigabyte of memory can take seconds, so it may throw Stopped.
template <class T>
[[nodiscard]] std::vector<T> filled_vector(size_t count, const T& value, const StopFlag& stop) {
  std::vector<T> values;
  values.reserve(count);
  while (values.size() < count) {
    stop.check();
    values.resize(std::min(count, values.size() + StopFlag::kStepsACheck), value);
  }
  return values;
}

}  // namespace skein::world
