#include "space/flow_field.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace skein::space {

// Dijkstra's search with buckets one straight step wide. No step is shorter than that, so every square in the lowest
// bucket is final, in any order; and none is as long as two, so three buckets in rotation are enough.
FlowField::FlowField(const Terrain& terrain, Square goal, int reach)
    : corner_{std::max(goal.x - reach, 0), std::max(goal.y - reach, 0)},
      size_(Square{std::min(goal.x + reach + 1, terrain.width()), std::min(goal.y + reach + 1, terrain.height())} -
            corner_),
      ways_(static_cast<size_t>(size_.x) * size_.y) {
  constexpr Cost kUnreached = std::numeric_limits<Cost>::max();
  constexpr Cost kFinished = -1;
  const Cost limit = reach * kStraightCost;
  std::vector<Cost> costs(ways_.size(), kUnreached);
  std::array<std::vector<Square>, 3> buckets{{{goal}, {}, {}}};
  costs[index(goal - corner_)] = 0;

  const auto spread_from = [&](Square at) {
    const Cost here = std::exchange(costs[index(at - corner_)], kFinished);
    if (here == kFinished) return;
    const Ways open = terrain.ways(at);
#pragma GCC unroll 8
    for (unsigned way = 0; way < 8; ++way) {
      if ((open & (1U << way)) == 0) continue;
      const Cost cost = here + (way % 2 == 0 ? kStraightCost : kDiagonalCost);
      if (cost > limit) {
        complete_ = false;
        continue;
      }
      const Square next = at + kWays[way];
      const size_t there = index(next - corner_);
      if (cost > costs[there]) continue;
      if (cost < costs[there]) {
        costs[there] = cost;
        ways_[there] = 0;
        buckets[cost / kStraightCost % 3].push_back(next);
      }
      ways_[there] |= 1U << (way ^ 4U);
    }
  };
  for (size_t lowest = 0; !std::ranges::all_of(buckets, &std::vector<Square>::empty); lowest = (lowest + 1) % 3) {
    for (const Square at : buckets[lowest]) spread_from(at);
    buckets[lowest].clear();
  }
}

}  // namespace skein::space
