#pragma once

#include <deque>

#include "device/steps.h"
#include "gpu/device.h"

namespace skein::gpu {

/// Items, numbered from 0, sorted into groups.
struct Groups {
  explicit Groups(Device& device) : start(device), sorted(device) {}

  Memory start;  ///< Of each group in `sorted`, and then where the last ends.
  Memory sorted;
};

/// Sorts and counts on a GPU.
/// Order: by group, then by key, then by the item's own number, however the GPU's threads fall.
class Sorter {
 public:
  explicit Sorter(Device& device) : device_(device), groups_(device), arrivals_(device), placed_(device) {}

  /// The caller then runs a step in which each item takes a ticket. The tickets hold until the next `begin`.
  [[nodiscard]] device::Tickets begin(int64_t items, int64_t groups, Groups& into);
  /// `keys` are by item, on the GPU. It gives what is known of the groups' sizes.
  device::Crowd finish(const double* keys);

  /// Zeros for so many counts, which the caller fills.
  [[nodiscard]] int32_t* begin_counts(int64_t size, Memory& counts);
  /// Makes each the sum of all before it, with one more after the last. It gives the sum of all.
  int32_t add_up(int32_t* counts, int64_t size);

 private:
  /// It begins a fetch, which `crowd` ends.
  void make_starts(int32_t* counts, int64_t size);
  [[nodiscard]] device::Crowd crowd();

  Device& device_;
  Memory groups_;
  Memory arrivals_;
  Memory placed_;
  std::deque<Memory> sums_;  ///< By level.
  int64_t top_sums_ = 0;

  // Of the sort that has begun.
  device::Tickets tickets_{};
  int64_t items_ = 0;
  int64_t group_count_ = 0;
  Groups* into_ = nullptr;
};

}  // namespace skein::gpu
