// The grids answer first, since nothing is quicker where agents are spread about. Each search of one counts what it
// cost, in rows sifted, against what the tree would have taken. Once the excess would have paid for the tree, that is
// built and answers until the kind next changes. So no layout costs much more than the better of the two.
#include "runtime/searches.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "platform/assert.h"
#include "runtime/ranking.h"
#include "space/stoppable_order.h"

namespace skein::runtime {
namespace {

using space::Point;
using Use = Indexes::Use;

constexpr int kMostLanes = 8;

const world::Kind& kind_of(const Worker& worker, const Question& question) {
  return *worker.runtime.world.kinds[question.kind];
}

// Takes note if a grid took longer to find some agents than the tree would.
void weigh(Indexes& indexes, Use use, double cost, double found) {
  constexpr double kCostOfTreeSearch = 200;
  constexpr double kCostOfTreeFind = 32;
  const double excess = cost - kCostOfTreeSearch - kCostOfTreeFind * found;
  if (excess > 0) indexes.note_waste(use, excess);
}

struct Wanted {
  double limit;  // Of the square of the distance.
  int32_t except;
  const uint8_t* dead;
};

// Writes the rows that are wanted from `next` on, in their order, and returns where they end.
// Nothing here is predictable, so there are no branches: every row is written, and only a wanted one is stepped over.
// x and y go through the steps of space::offset_along as a pair.
template <bool kSolid>
Neighbour* measure(const space::Points& points, const Point& at, std::span<const int32_t> rows, Wanted wanted,
                   Neighbour* next) {
  using Pair = double __attribute__((vector_size(16)));
  const protocol::SpaceInfo& space = *points.space;
  const auto half_of = [&](int axis) { return space.wraps[axis] ? space.size[axis] / 2 : HUGE_VAL; };
  const Pair from{at[0], at[1]};
  const Pair size{space.size[0], space.size[1]};
  const Pair half{half_of(0), half_of(1)};
  const Pair none{};
  const auto [xs, ys, zs] = points.axes;

  for (const int32_t row : rows) {
    const Pair straight = Pair{xs[row], ys[row]} - from;
    const Pair back = straight > half ? size : none;
    const Pair forth = straight < -half ? size : none;
    const Pair offset = straight - back + forth;
    const Pair square = offset * offset;
    double distance2 = square[0] + square[1];
    if constexpr (kSolid) {
      const double z = space::offset_along(space, 2, at[2], zs[row]);
      next->offset[2] = z;
      distance2 += z * z;
    }
    std::memcpy(next->offset.data(), &offset, sizeof offset);
    next->row = row;
    next->distance2 = distance2;
    next += int(distance2 <= wanted.limit) & int(row != wanted.except) & int(wanted.dead[row] == 0);
  }
  return next;
}

// Lists those of the candidates that are alive and within the radius.
void keep_near(Worker& worker, const Question& question, std::span<const int32_t> candidates,
               std::vector<double>& list) {
  const size_t most = 1 + candidates.size() * kNeighbourSize;
  if (list.size() < most) list.resize(most * 2);

  const space::Points points = worker.runtime.indexes[question.kind].points();
  const Wanted wanted{space::squared_limit(question.radius), question.except,
                      kind_of(worker, question).dead.as<uint8_t>()};
  Neighbour* const first = first_neighbour(list);
  const Neighbour* end = points.space->dimensions == 3 ? measure<true>(points, question.at, candidates, wanted, first)
                                                       : measure<false>(points, question.at, candidates, wanted, first);
  list[0] = double(end - first);
}

// Leaves the candidates of a search in turns in `worker.last_search`, and gives what it cost to find them in a grid.
// The tree stops once it has more than `most`, and what it has found is then not kept for the next search.
double search_moving(Worker& worker, const Question& question, Use use, size_t most = SIZE_MAX) {
  constexpr double kCostOfBlock = 4;
  Indexes& indexes = worker.runtime.indexes[question.kind];
  Search& last = worker.last_search;
  const uint64_t now = indexes.moment();
  const bool same_place = last.moment == now && last.kind == question.kind && last.at == question.at;
  const bool by_tree = indexes.prefers_tree(use);
  const bool is_too_long = by_tree && last.rows.size() > most;
  if (same_place && last.radius >= question.radius && !is_too_long) return 0;

  worker.runtime.world.stop.check();
  last.kind = Search::kNoKind;  // Until the search is whole.
  double cost = 0;
  if (by_tree) {
    bool is_whole = false;
    indexes.search_tree(last.finds, [&](const space::PointTree& tree, const uint8_t* dead) {
      is_whole = tree.within({question.at, question.at}, question.radius, most, {dead}, last.finds);
    });
    last.rows = last.finds.rows;
    if (!is_whole) return 0;
  } else {
    const double reach = question.radius + indexes.overhang();
    const auto [rows, blocks] = indexes.moving_grid(reach).find(question.at, reach, last.room);
    last.rows = rows;
    cost = kCostOfBlock * double(blocks);
  }

  last.kind = question.kind;
  last.moment = now;
  last.at = question.at;
  last.radius = question.radius;
  last.by_id = false;
  return cost;
}

// Moves the `k` first by distance and id to the front, in order.
// A few are ranked by their distances as floats, whose bits order as integers do. Only a tie needs the full comparison.
void sort_nearest(std::span<Neighbour> found, size_t k, const world::Kind& kind, const world::StopFlag& stop) {
  if (found.size() <= kFewToRank) {
    const Ranking ranking(found.size(), [&](size_t i) { return std::bit_cast<int32_t>(float(found[i].distance2)); });
    if (!ranking.has_ties()) {
      ranking.arrange(found);
      return;
    }
  }
  const auto nearer = [&](const Neighbour& a, const Neighbour& b) {
    if (a.distance2 != b.distance2) return a.distance2 < b.distance2;
    return kind.id(int32_t(a.row)) < kind.id(int32_t(b.row));
  };
  space::with_stoppable_order(found.size(), stop, nearer, [&](auto order) {
    std::partial_sort(found.begin(), found.begin() + ptrdiff_t(k), found.end(), order);
  });
}

// Lists everyone in a circle in no order, and gives what that cost.
double find_unsorted(Worker& worker, const Question& circle, bool frozen, std::vector<double>& list) {
  constexpr double kCostOfMeasuring = 2;
  if (frozen) {
    find_frozen(worker, circle, list);
    const double walk = worker.runtime.indexes[circle.kind].grid().walk_cost(circle.at, circle.radius);
    return walk + kCostOfMeasuring * double(worker.rows.size());
  }
  const double walk = search_moving(worker, circle, Use::nearest);
  keep_near(worker, circle, worker.last_search.rows, list);
  return walk + kCostOfMeasuring * double(worker.last_search.rows.size());
}

// Searches a circle that widens until it holds as many as are wanted. Any such circle holds the same nearest, so the
// answer does not depend on the first guess, which comes from this worker's last search.
void find_nearest_in_grid(Worker& worker, const Question& question, size_t wanted, bool frozen,
                          std::vector<double>& list) {
  constexpr int kGentleTries = 4;
  constexpr double kGentleGrowth = 1.4;
  constexpr double kFastGrowth = 4;
  constexpr double kMarginOfGuess = 1.25;

  Question circle = question;
  double reach = worker.last_reach > 0 ? worker.last_reach : reach_of_a_few(worker, question.kind, frozen);
  double cost = 0;
  for (int tries = 1;; ++tries) {
    worker.runtime.world.stop.check();
    circle.radius = std::min(reach, question.radius);
    cost += find_unsorted(worker, circle, frozen, list);
    if (size_t(list[0]) >= wanted || reach >= question.radius) break;
    reach *= tries < kGentleTries ? kGentleGrowth : kFastGrowth;
  }

  const size_t kept = std::min(size_t(list[0]), wanted);
  sort_nearest(neighbours_in(list), kept, kind_of(worker, question), worker.runtime.world.stop);
  list[0] = double(kept);
  worker.last_reach = kept == wanted ? kMarginOfGuess * std::sqrt(neighbours_in(list).back().distance2) : circle.radius;
  weigh(worker.runtime.indexes[question.kind], Use::nearest, cost, double(kept));
}

}  // namespace

void find_frozen(Worker& worker, const Question& question, std::vector<double>& list) {
  const Point& at = question.at;
  const double reach = question.radius + worker.runtime.indexes[question.kind].overhang();
  std::vector<double>& found = worker.candidates;
  list_candidates(worker, question.kind, {at.data(), &at[1], &at[2]}, &reach, kOneLane, found);

  // One lane makes one group.
  const auto first = found.begin() + 1 + space::NeighbourGrid::kGroupHead;
  const auto end = found.begin() + ptrdiff_t(found[0]);
  SKEIN_ASSERT(first <= end);
  worker.rows.assign(first, end);
  keep_near(worker, question, worker.rows, list);
}

void find_moving(Worker& worker, const Question& question, std::vector<double>& list) {
  const double cost = search_moving(worker, question, Use::near_in_turns);
  Search& last = worker.last_search;
  weigh(worker.runtime.indexes[question.kind], Use::near_in_turns, cost, double(last.rows.size()));
  if (!last.by_id) {
    last.kind = Search::kNoKind;  // In case the sort stops half way.
    sort_by_id(kind_of(worker, question), last.rows, worker.runtime.world.stop);
    last.kind = question.kind;
    last.by_id = true;
  }
  keep_near(worker, question, last.rows, list);
}

void find_nearest(Worker& worker, const Question& question, double k, bool frozen, std::vector<double>& list) {
  const world::Kind& kind = kind_of(worker, question);
  const bool leaves_one_out = question.except >= 0 && !kind.is_dead(question.except);
  const int others = kind.count() - kind.state.dying - (leaves_one_out ? 1 : 0);
  const auto wanted = size_t(std::min<double>(k, others));
  if (wanted == 0) {
    list.assign(kEmptyList.begin(), kEmptyList.end());
    return;
  }

  Indexes& indexes = worker.runtime.indexes[question.kind];
  const bool by_tree = indexes.prefers_tree(Use::nearest) || (frozen && indexes.grid().is_jammed());
  if (!by_tree) {
    find_nearest_in_grid(worker, question, wanted, frozen, list);
    return;
  }
  worker.runtime.world.stop.check();
  indexes.search_tree(worker.finds, [&](const space::PointTree& tree, const uint8_t* dead) {
    tree.nearest(question.at, question.radius, wanted, {dead, question.except}, worker.finds);
  });
  keep_near(worker, question, worker.finds.rows, list);
}

double reach_of_a_few(Worker& worker, int kind, bool frozen) {
  constexpr double kSpacings = 1.5;
  Indexes& indexes = worker.runtime.indexes[kind];
  if (frozen) return indexes.grid().shape().typical_reach;
  const space::Points points = indexes.points();
  return kSpacings * space::even_spacing(*points.space, points.count);
}

// Lanes walk a grid together, and each would search the tree alone, so a walk may be long and still be the quicker.
LaneMask slow_frozen_circles(Worker& worker, int kind, const LanePlaces& at, const double* radius, const double* met,
                             bool tested, LaneMask lanes) {
  Indexes& indexes = worker.runtime.indexes[kind];
  const space::NeighbourGrid& grid = indexes.grid();
  const bool tree_is_proven = !tested && indexes.prefers_tree(Use::nearest);
  std::array<double, kMostLanes> most{};
  LaneMask slow = 0;
  LaneMask doubtful = 0;
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    if (radius[lane] <= grid.shape().easy_reach) continue;
    if (tree_is_proven || grid.shape().misleads(met[lane])) {
      slow |= kOneLane << lane;
    } else {
      doubtful |= kOneLane << lane;
      most[lane] = space::GridShape::patience(met[lane]);
    }
  }
  if (doubtful == 0) return slow;
  return slow | grid.costly_lanes(at, radius, most.data(), doubtful);
}

// What a moving grid costs depends on its history, so this goes by how many are truly in the circle.
bool is_slow_moving_circle(Worker& worker, const Question& circle, double met, bool tested) {
  constexpr double kFirstMembers = 48;
  constexpr double kMembersAnAgentMet = 32;
  Indexes& indexes = worker.runtime.indexes[circle.kind];
  if (!tested && indexes.prefers_tree(Use::nearest)) return true;

  const auto most = size_t(kFirstMembers + kMembersAnAgentMet * met);
  const double cost = search_moving(worker, circle, Use::nearest, most);
  const std::span<const int32_t> candidates = worker.last_search.rows;
  if (candidates.size() <= most) {
    weigh(indexes, Use::nearest, cost, double(candidates.size()));
    return false;
  }

  weigh(indexes, Use::nearest, cost + double(candidates.size()), met);
  keep_near(worker, circle, candidates, worker.candidates);
  return size_t(worker.candidates[0]) > most;
}

}  // namespace skein::runtime
