#pragma once

#include <cstddef>

#include "world/stop_flag.h"

namespace skein::space {

/// Calls `sort` with an order that is `less`. Millions of items take seconds to sort, so where `count` is large that
/// order also looks at the stop flag now and then. If it throws Stopped, the items are left spoilt.
template <class Less, class Sort>
void with_stoppable_order(size_t count, const world::StopFlag& stop, Less less, Sort sort) {
  if (count < world::StopFlag::kStepsACheck) {
    sort(less);
    return;
  }
  size_t comparisons = 0;
  sort([&](const auto& a, const auto& b) {
    ++comparisons;
    if (comparisons % world::StopFlag::kStepsACheck == 0) stop.check();
    return less(a, b);
  });
}

}  // namespace skein::space
