#pragma once

#include <span>
#include <vector>

#include "world/kind.h"

namespace skein::world {

/// Sorts rows by what a column holds for them. It keeps its memory from one sort to the next.
/// Order:    ascending, with NaN last and -0 as 0. Rows that tie stay as they were.
/// Failure:  may throw Stopped or std::bad_alloc, and then leaves the rows as they were.
class FieldOrder {
 public:
  /// The column must not be an array's.
  void sort(std::span<int32_t> rows, const Column& column, const StopFlag& stop);

 private:
  struct Entry {
    uint64_t key;
    int32_t row;
  };

  void sort_by_digit(int shift, const StopFlag& stop);

  std::vector<Entry> entries_;
  std::vector<Entry> spare_;
};

}  // namespace skein::world
