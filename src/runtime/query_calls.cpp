// Lists of agents, for the loops of lua/skein/private/queries/.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "platform/assert.h"
#include "runtime/calls.h"
#include "runtime/ranking.h"

namespace skein::runtime {
namespace {

using space::Point;

// One agent's question: who of a kind is within `radius` of `at`, but for the row `except`?
struct Question {
  int kind;
  Point at;
  double radius;
  int32_t except;
};

Neighbour* first_neighbour(std::vector<double>& list) { return reinterpret_cast<Neighbour*>(list.data() + 1); }

std::span<Neighbour> neighbours_in(std::vector<double>& list) { return {first_neighbour(list), size_t(list[0])}; }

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
void keep_near(Worker* worker, const Question& question, std::span<const int32_t> candidates,
               std::vector<double>& list) {
  const size_t most = 1 + candidates.size() * kNeighbourSize;
  if (list.size() < most) list.resize(most * 2);

  const space::Points points = worker->runtime.indexes[question.kind].points();
  const Wanted wanted{space::squared_limit(question.radius), question.except,
                      kind_at(worker, question.kind).dead.as<uint8_t>()};
  Neighbour* const first = first_neighbour(list);
  const Neighbour* end = points.space->dimensions == 3 ? measure<true>(points, question.at, candidates, wanted, first)
                                                       : measure<false>(points, question.at, candidates, wanted, first);
  list[0] = double(end - first);
}

// While agents take turns. The answer is by id, so it does not matter how the candidates were found.
void find_moving(Worker* worker, const Question& question, std::vector<double>& list) {
  Indexes& indexes = worker->runtime.indexes[question.kind];
  Search& last = worker->last_search;
  const uint64_t now = indexes.moment();
  const bool same_place = last.moment == now && last.kind == question.kind && last.at == question.at;
  if (!same_place || last.radius < question.radius) {
    worker->runtime.world.stop.check();
    last.kind = Search::kNoKind;  // In case memory runs out half way.
    const double reach = question.radius + indexes.overhang();
    last.rows = indexes.moving_grid(reach).find(question.at, reach, last.room);
    sort_by_id(kind_at(worker, question.kind), last.rows);
    last.kind = question.kind;
    last.moment = now;
    last.at = question.at;
    last.radius = question.radius;
  }
  keep_near(worker, question, last.rows, list);
}

// While nobody moves. The answer is in the grid's order, as a kernel that walks the grid would meet them.
void find_frozen(Worker* worker, const Question& question, std::vector<double>& list) {
  constexpr LaneMask kOneLane = 1;
  Indexes& indexes = worker->runtime.indexes[question.kind];
  const Point& at = question.at;
  std::vector<double>& found = worker->candidates;
  const double reach = question.radius + indexes.overhang();
  indexes.grid().candidates(indexes.points(), {at.data(), &at[1], &at[2]}, &reach, kOneLane, found);

  // One lane makes one group.
  const auto first = found.begin() + 1 + space::NeighbourGrid::kGroupHead;
  const auto end = found.begin() + ptrdiff_t(found[0]);
  SKEIN_ASSERT(first <= end);
  worker->rows.assign(first, end);
  keep_near(worker, question, worker->rows, list);
}

// Unlike the others, this list starts with where it ends: see NeighbourGrid::candidates.
const double* near_candidates(Worker* worker, int scratch, int kind, const double* x, const double* y, const double* z,
                              const double* radius, LaneMask lanes) noexcept {
  Indexes& indexes = worker->runtime.indexes[kind];
  return listed(worker, scratch,
                [&](auto& list) { indexes.grid().candidates(indexes.points(), {x, y, z}, radius, lanes, list); });
}

const double* near_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                        int except) noexcept {
  return listed(worker, scratch, [&](auto& list) { find_moving(worker, {kind, {x, y, z}, radius, except}, list); });
}

const double* frozen_near_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                               int except) noexcept {
  return listed(worker, scratch, [&](auto& list) { find_frozen(worker, {kind, {x, y, z}, radius, except}, list); });
}

// A radius that holds a few agents. It depends on the world alone.
double first_reach(Worker* worker, int kind, int frozen) noexcept {
  constexpr double kSpacings = 1.5;
  Indexes& indexes = worker->runtime.indexes[kind];
  return guarded(worker, 1.0, [&] {
    if (frozen != 0) return indexes.grid().typical_reach();
    const space::Points points = indexes.points();
    return kSpacings * space::even_spacing(*points.space, points.count);
  });
}

// Moves the `k` first by distance and id to the front, in order.
// A few are ranked by their distances as floats, whose bits order as integers do. Only a tie needs the full comparison.
void sort_nearest(std::span<Neighbour> found, size_t k, const world::Kind& kind) {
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
  std::partial_sort(found.begin(), found.begin() + ptrdiff_t(k), found.end(), nearer);
}

// Lists the `k` nearest, by distance and then by id.
// It searches a circle that widens until it holds k agents, or all that there are. Any such circle holds the same k
// nearest, so the answer does not depend on the first guess, which comes from this worker's last search.
void find_nearest(Worker* worker, const Question& question, double k, bool frozen, std::vector<double>& list) {
  constexpr int kGentleTries = 4;
  constexpr double kGentleGrowth = 1.4;
  constexpr double kFastGrowth = 4;
  constexpr double kMarginOfGuess = 1.25;

  const world::Kind& agents = kind_at(worker, question.kind);
  const bool leaves_one_out = question.except >= 0 && !agents.is_dead(question.except);
  const int others = agents.count() - agents.state.dying - (leaves_one_out ? 1 : 0);
  const double wanted = std::min<double>(k, others);

  Question circle = question;
  double reach = worker->last_reach > 0 ? worker->last_reach : first_reach(worker, question.kind, int(frozen));
  for (int tries = 1;; ++tries) {
    worker->runtime.world.stop.check();
    circle.radius = std::min(reach, question.radius);
    if (frozen) {
      find_frozen(worker, circle, list);
    } else {
      find_moving(worker, circle, list);
    }
    if (list[0] >= wanted || reach >= question.radius) break;
    reach *= tries < kGentleTries ? kGentleGrowth : kFastGrowth;
  }

  const auto kept = size_t(std::min(list[0], k));
  sort_nearest(neighbours_in(list), kept, agents);
  list[0] = double(kept);
  const bool found_all = kept > 0 && double(kept) == k;
  worker->last_reach = found_all ? kMarginOfGuess * std::sqrt(neighbours_in(list).back().distance2) : circle.radius;
}

const double* nearest_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                           int except, double k, int frozen) noexcept {
  return listed(worker, scratch,
                [&](auto& list) { find_nearest(worker, {kind, {x, y, z}, radius, except}, k, frozen != 0, list); });
}

// Marks an entry of a list of neighbours, so that loops pass over it.
void reject(Worker* worker, int scratch, int entry) noexcept {
  SKEIN_ASSERT(size_t(scratch) < worker->lists.size());
  const std::span<Neighbour> neighbours = neighbours_in(worker->lists[scratch]);
  SKEIN_ASSERT(size_t(entry) < neighbours.size());
  neighbours[entry].row = kRejected;
}

// The living rows of a bucket, by id.
void list_bucket(const world::Kind& kind, const space::Buckets& buckets, int bucket, std::vector<double>& list) {
  list.resize(1);
  buckets.for_each(bucket, [&](int32_t row) {
    if (!kind.is_dead(row)) list.push_back(row);
  });
  list[0] = double(list.size() - 1);
  const auto by_id = [&](double a, double b) { return kind.id(int32_t(a)) < kind.id(int32_t(b)); };
  if (list[0] > 1) std::sort(list.begin() + 1, list.end(), by_id);
}

const double* on_list(Worker* worker, int scratch, int kind, int cells, int cell) noexcept {
  return listed(worker, scratch, [&](auto& list) {
    const space::Buckets& by_cell = worker->runtime.indexes[kind].on(kind_at(worker, cells));
    list_bucket(kind_at(worker, kind), by_cell, cell, list);
  });
}

const double* with_list(Worker* worker, int scratch, int resource, int slot) noexcept {
  const world::Field& ref = field_at(worker, resource);
  return listed(worker, scratch, [&](auto& list) {
    const space::Buckets& by_target = worker->runtime.indexes[ref.kind.index].with(ref);
    list_bucket(ref.kind, by_target, slot, list);
  });
}

}  // namespace

std::vector<Intrinsic> query_intrinsics() {
  return {
      intrinsic("near_candidates", near_candidates),
      intrinsic("near_list", near_list),
      intrinsic("frozen_near_list", frozen_near_list),
      intrinsic("nearest_list", nearest_list),
      intrinsic("first_reach", first_reach, Purity::pure),
      intrinsic("reject", reject),
      intrinsic("on_list", on_list),
      intrinsic("with_list", with_list),
  };
}

}  // namespace skein::runtime
