#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "platform/assert.h"
#include "world/kind.h"

namespace skein::runtime {

constexpr size_t kFewToRank = 48;

/// Sorts a few things by counting the keys below each, which has no branch to mispredict.
class Ranking {
 public:
  template <class Key>
  Ranking(size_t count, Key key) : count_(count) {  // NOLINT(*-member-init): the first `count` are filled
    SKEIN_ASSERT(count <= kFewToRank);
    for (size_t i = 0; i < count; ++i) keys_[i] = key(i);
    rank();
  }

  [[nodiscard]] bool has_ties() const;
  /// There must be no ties.
  template <class T>
  void arrange(std::span<T> things) const {
    SKEIN_ASSERT(things.size() == count_ && !has_ties());
    std::array<T, kFewToRank> held;  // NOLINT(*-member-init): filled below
    std::ranges::copy(things, held.begin());
    for (size_t i = 0; i < count_; ++i) things[ranks_[i]] = held[i];
  }

 private:
  void rank();

  size_t count_;
  std::array<int32_t, kFewToRank> keys_;
  std::array<int32_t, kFewToRank> ranks_;
};

/// No row may be there twice. If it throws Stopped, the rows are spoilt.
void sort_by_id(const world::Kind& kind, std::span<int32_t> rows, const world::StopFlag& stop);

}  // namespace skein::runtime
