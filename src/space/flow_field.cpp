#include "space/flow_field.h"

#include <algorithm>
#include <array>
#include <functional>
#include <queue>

#include "platform/assert.h"
#include "world/filled_vector.h"

namespace skein::space {
namespace {

Rect box_around(std::span<const Square> goals) {
  Rect box = Rect::of(goals.front());
  for (const Square goal : goals) box = box.with(goal);
  return box;
}

size_t lines_in(int length, int spacing) { return (length + spacing - 1) / spacing; }

Ways way_back(unsigned way) { return 1U << ((way + 4) % 8); }

}  // namespace

FlowField::FlowField(const Layer& layer, std::span<const Square> goals, int reach)
    : box_(box_around(goals).grown(reach).within(layer.terrain().box())),
      keeps_all_costs_(layer.is_weighed()),
      ways_(box_.area()) {
  for (const Square goal : goals) {
    SKEIN_ASSERT(layer.terrain().open(goal));
    ends_[goal] = 0;
  }
  const size_t on_lines =
      (lines_in(box_.height(), kSpacing) * box_.width()) + (lines_in(box_.width(), kSpacing) * box_.height());
  kept_costs_ = world::filled_vector(keeps_all_costs_ ? box_.area() : on_lines, kUnreached, layer.terrain().stop());
  if (layer.is_weighed() || !layer.hops().empty()) {
    spread_by_cost(layer, goals);
  } else {
    if (reach != kWholeMap) limit_ = reach * kStraightCost;
    spread_evenly(layer, goals);
  }
}

// Dijkstra's search with buckets one straight step wide. No step is shorter than that, so every square in the lowest
// bucket is final, in any order; and none is as long as two, so three buckets in rotation are enough.
// Costs are exact and a square keeps every way that ties, so the order of the search cannot show in the field.
void FlowField::spread_evenly(const Layer& layer, std::span<const Square> goals) {
  constexpr Cost kFinished = -1;
  const Terrain& terrain = layer.terrain();
  // A store of a byte may change any member, as far as the compiler knows, so the loop has copies.
  const Rect box = box_;
  const Cost limit = limit_;
  const std::span ways(ways_);
  std::vector<Cost> costs = world::filled_vector(ways.size(), kUnreached, terrain.stop());
  std::array<std::vector<Square>, 3> buckets{{{goals.begin(), goals.end()}, {}, {}}};
  for (const Square goal : goals) costs[box.index(goal)] = 0;

  const auto spread_from = [&](Square at) {
    Cost& own_cost = costs[box.index(at)];
    const Cost here = own_cost;
    if (here == kFinished) return;
    own_cost = kFinished;
    const size_t kept = kept_at(at);
    if (kept != kNotKept) kept_costs_[kept] = here;

    const Ways open = terrain.ways(at);
#pragma GCC unroll 8
    for (unsigned way = 0; way < 8; ++way) {
      if ((open & (1U << way)) == 0) continue;
      const Cost cost = here + (way % 2 == 0 ? kStraightCost : kDiagonalCost);
      if (cost > limit) continue;
      const Square next = at + kWays[way];
      const size_t there = box.index(next);
      if (cost > costs[there]) continue;
      if (cost < costs[there]) {
        costs[there] = cost;
        ways[there] = 0;
        buckets[cost / kStraightCost % 3].push_back(next);
      }
      ways[there] |= way_back(way);
    }
  };

  for (size_t lowest = 0; !std::ranges::all_of(buckets, &std::vector<Square>::empty); lowest = (lowest + 1) % 3) {
    terrain.stop().check();
    for (const Square at : buckets[lowest]) spread_from(at);
    buckets[lowest].clear();
  }
}

// Dijkstra's search with a heap, for steps of any cost. A way may leave the box and come back, so the field ends just
// short of the cost of the first square outside it.
void FlowField::spread_by_cost(const Layer& layer, std::span<const Square> goals) {
  struct Candidate {
    Cost cost;
    Square at;
  };
  const auto costs_more = [](const Candidate& a, const Candidate& b) { return a.cost > b.cost; };
  std::priority_queue<Candidate, std::vector<Candidate>, decltype(costs_more)> frontier;
  std::vector<Cost> costs = world::filled_vector(ways_.size(), kUnreached, layer.terrain().stop());

  const auto offer = [&](Square at, Cost cost, Ways way) {
    if (!box_.contains(at)) limit_ = std::min(limit_, cost - 1);
    if (cost > limit_) return;
    const size_t there = box_.index(at);
    if (cost > costs[there]) return;
    if (cost < costs[there]) {
      costs[there] = cost;
      ways_[there] = 0;
      frontier.push({cost, at});
    }
    ways_[there] |= way;
  };

  for (const Square goal : goals) offer(goal, 0, 0);
  for (size_t turn = 0; !frontier.empty(); ++turn) {
    if (turn % world::StopFlag::kStepsACheck == 0) layer.terrain().stop().check();
    const Candidate here = frontier.top();
    frontier.pop();
    const size_t index = box_.index(here.at);
    if (here.cost > costs[index]) continue;  // It has been reached more cheaply since.
    if (here.cost > limit_) {
      ways_[index] = 0;
      continue;
    }
    const size_t kept = kept_at(here.at);
    if (kept != kNotKept) kept_costs_[kept] = here.cost;
    if (ways_[index] == 0) ends_[here.at] = here.cost;
    layer.for_each_step(here.at,
                        [&](int way, Square next, Cost step) { offer(next, here.cost + step, way_back(way)); });
    for (const Hop& hop : layer.hops_to(here.at)) offer(hop.from, here.cost + hop.cost, 0);
  }
}

size_t FlowField::kept_at(Square at) const {
  if (keeps_all_costs_) return box_.index(at);
  const auto x = static_cast<size_t>(at.x - box_.low.x);
  const auto y = static_cast<size_t>(at.y - box_.low.y);
  if (y % kSpacing == 0) return (y / kSpacing * box_.width()) + x;
  if (x % kSpacing != 0) return kNotKept;
  return (lines_in(box_.height(), kSpacing) * box_.width()) + (x / kSpacing * box_.height()) + y;
}

Cost FlowField::cost(Square at) const {
  if (!box_.contains(at)) return kUnreached;
  for (Cost walked = 0;;) {
    const size_t kept = kept_at(at);
    if (kept != kNotKept) return walked + kept_costs_[kept];
    const Ways onward = ways_[box_.index(at)];
    if (onward == 0) {
      const auto end = ends_.find(at);
      SKEIN_ASSERT(end != ends_.end() || walked == 0);
      return end == ends_.end() ? kUnreached : walked + end->second;
    }
    const int way = std::countr_zero(onward);
    walked += way % 2 == 0 ? kStraightCost : kDiagonalCost;
    at = at + kWays[way];
  }
}

void FlowField::store(Square at, Cost cost, Ways ways) {
  ways_[box_.index(at)] = ways;
  const size_t kept = kept_at(at);
  if (kept != kNotKept) kept_costs_[kept] = cost;
  if (ways == 0 && cost != kUnreached) {
    ends_[at] = cost;
  } else {
    ends_.erase(at);
  }
}

}  // namespace skein::space
