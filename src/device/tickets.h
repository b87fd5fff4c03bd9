#pragma once

#include "device/steps.h"
#include "device/thread.h"

namespace skein::device {

inline void Tickets::take(int64_t item, int32_t group) const {
  groups[item] = group;
  if (group != kNoGroup) arrivals[item] = add_atomically(counts[group], 1);
}

}  // namespace skein::device
