#include "space/flow_field.h"

#include <algorithm>
#include <array>
#include <limits>

#include "platform/assert.h"
#include "world/filled_vector.h"

namespace skein::space {

// Dijkstra's search with buckets one straight step wide. No step is shorter than that, so every square in the lowest
// bucket is final, in any order; and none is as long as two, so three buckets in rotation are enough.
// Costs are exact and a square keeps every way that ties, so the order of the search cannot show in the field.
FlowField::FlowField(const Terrain& terrain, Square goal, int reach)
    : corner_{std::max(goal.x - reach, 0), std::max(goal.y - reach, 0)},
      size_(Square{std::min(goal.x + reach + 1, terrain.width()), std::min(goal.y + reach + 1, terrain.height())} -
            corner_),
      ways_(static_cast<size_t>(size_.x) * size_.y) {
  SKEIN_ASSERT(terrain.open(goal));
  constexpr Cost kUnreached = std::numeric_limits<Cost>::max();
  constexpr Cost kFinished = -1;
  const Cost limit = reach * kStraightCost;
  std::vector<Cost> costs = world::filled_vector(ways_.size(), kUnreached, terrain.stop());
  std::array<std::vector<Square>, 3> buckets{{{goal}, {}, {}}};
  costs[index(goal - corner_)] = 0;

  const auto spread_from = [&](Square at) {
    Cost& own_cost = costs[index(at - corner_)];
    const Cost here = own_cost;
    if (here == kFinished) return;
    own_cost = kFinished;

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
      const unsigned way_back = (way + 4) % 8;
      ways_[there] |= 1U << way_back;
    }
  };

  for (size_t lowest = 0; !std::ranges::all_of(buckets, &std::vector<Square>::empty); lowest = (lowest + 1) % 3) {
    terrain.stop().check();
    for (const Square at : buckets[lowest]) spread_from(at);
    buckets[lowest].clear();
  }
}

}  // namespace skein::space
