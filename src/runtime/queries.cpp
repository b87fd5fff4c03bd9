// Lists of agents for loops. A list starts with its number of entries.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/intrinsics.h"
#include "runtime/ranking.h"

namespace skein::runtime {
namespace {

using space::Point;

constexpr std::array kEmptyList{0.0};

struct Neighbour {
  double row;  // -1 once rejected.
  Point offset;
  double distance2;
};
constexpr size_t kNeighbourSize = sizeof(Neighbour) / sizeof(double);

std::span<Neighbour> neighbours_in(std::vector<double>& list) {
  return {reinterpret_cast<Neighbour*>(list.data() + 1), size_t(list[0])};
}

struct Wanted {
  double limit;  // Of the square of the distance.
  int32_t except;
  const uint8_t* dead;
};

// Nothing here is predictable, so there are no branches: x and y go through space::offset_along's steps as a pair.
template <bool kSolid>
Neighbour* measure(const space::Points& points, const Point& at, std::span<const int32_t> rows, Wanted wanted,
                   Neighbour* next) {
  using Pair = double __attribute__((vector_size(16)));
  const protocol::SpaceInfo& space = *points.space;
  const auto half_of = [&](int axis) { return space.wraps[axis] ? space.size[axis] / 2 : HUGE_VAL; };
  const Pair from{at[0], at[1]}, size{space.size[0], space.size[1]}, half{half_of(0), half_of(1)}, none{};
  const auto [xs, ys, zs] = points.axes;
  for (const int32_t row : rows) {
    const Pair straight = Pair{xs[row], ys[row]} - from;
    const Pair offset = straight - (straight > half ? size : none) + (straight < -half ? size : none),
               square = offset * offset;
    double distance2 = square[0] + square[1];
    if constexpr (kSolid) {
      const double z = next->offset[2] = space::offset_along(space, 2, at[2], zs[row]);
      distance2 += z * z;
    }
    std::memcpy(next->offset.data(), &offset, sizeof offset);
    next->row = row;
    next->distance2 = distance2;
    next += int(distance2 <= wanted.limit) & int(row != wanted.except) & int(wanted.dead[row] == 0);
  }
  return next;
}

// Lists those of `rows` that are alive and within the radius.
void keep_near(Worker* worker, int kind, std::span<const int32_t> rows, const Point& at, double radius, int except,
               std::vector<double>& list) {
  const space::Points points = worker->runtime.indexes[kind].points();
  if (const size_t most = 1 + rows.size() * kNeighbourSize; list.size() < most) list.resize(most * 2);
  auto* const first = reinterpret_cast<Neighbour*>(list.data() + 1);
  const Wanted wanted{radius * radius, except, worker->runtime.world.kinds[kind]->dead.as<uint8_t>()};
  const Neighbour* end = points.space->dimensions == 3 ? measure<true>(points, at, rows, wanted, first)
                                                       : measure<false>(points, at, rows, wanted, first);
  list[0] = double(end - first);
}

// By id.
void find_moving(Worker* worker, int kind, const Point& at, double radius, int except, std::vector<double>& list) {
  const world::Kind& agents = *worker->runtime.world.kinds[kind];
  Indexes& indexes = worker->runtime.indexes[kind];
  auto& last = worker->last_search;
  if (const uint64_t now = indexes.moment();
      last.moment != now || last.kind != kind || last.at != at || last.radius < radius) {
    last.kind = -1;
    last.rows = indexes.moving_grid(radius).find(at, radius, last.room);
    sort_by_id(agents, last.rows);
    last.kind = kind, last.moment = now, last.at = at, last.radius = radius;
  }
  keep_near(worker, kind, last.rows, at, radius, except, list);
}

void find_frozen(Worker* worker, int kind, const Point& at, double radius, int except, std::vector<double>& list) {
  Indexes& indexes = worker->runtime.indexes[kind];
  std::vector<double>& found = worker->candidates;
  indexes.grid().candidates(indexes.points(), {at.data(), &at[1], &at[2]}, &radius, 1, found);
  worker->rows.assign(found.begin() + 1 + space::NeighbourGrid::kGroupHead, found.begin() + ptrdiff_t(found[0]));
  keep_near(worker, kind, worker->rows, at, radius, except, list);
}

template <class Fill>
const double* listed(Worker* worker, int scratch, Fill fill) noexcept {
  return guarded(worker, kEmptyList.data(), [&]() -> const double* {
    std::vector<double>& list = worker->scratch(scratch);
    fill(list);
    return list.data();
  });
}

// Unlike the others, this list starts with where it ends: see NeighbourGrid::candidates.
const double* near_candidates(Worker* worker, int scratch, int kind, const double* x, const double* y, const double* z,
                              const double* radius, int lanes) noexcept {
  Indexes& indexes = worker->runtime.indexes[kind];
  return listed(worker, scratch,
                [&](auto& list) { indexes.grid().candidates(indexes.points(), {x, y, z}, radius, lanes, list); });
}

const double* near_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                        int except) noexcept {
  return listed(worker, scratch, [&](auto& list) { find_moving(worker, kind, {x, y, z}, radius, except, list); });
}

const double* frozen_near_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                               int except) noexcept {
  return listed(worker, scratch, [&](auto& list) { find_frozen(worker, kind, {x, y, z}, radius, except, list); });
}

// A radius that holds a few agents. It depends on the world alone.
double first_reach(Worker* worker, int kind, int frozen) noexcept {
  Indexes& indexes = worker->runtime.indexes[kind];
  return guarded(worker, 1.0, [&] {
    return frozen != 0 ? indexes.grid().typical_reach()
                       : 1.5 * space::even_spacing(*indexes.points().space, indexes.points().count);
  });
}

// Moves the `k` first by distance and id to the front, in order.
void sort_nearest(std::span<Neighbour> found, size_t k, const world::Kind& kind) {
  const auto nearer = [&](const Neighbour& a, const Neighbour& b) {
    return a.distance2 != b.distance2 ? a.distance2 < b.distance2 : kind.id(int32_t(a.row)) < kind.id(int32_t(b.row));
  };
  if (found.size() <= kFewToRank) {
    Ranking ranking(found.size(), [&](size_t i) { return std::bit_cast<int32_t>(float(found[i].distance2)); });
    if (!ranking.has_ties()) return ranking.arrange(found);
  }
  std::partial_sort(found.begin(), found.begin() + ptrdiff_t(k), found.end(), nearer);
}

const double* nearest_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                           int except, double k, int frozen) noexcept {
  return listed(worker, scratch, [&](std::vector<double>& list) {
    const world::Kind& agents = *worker->runtime.world.kinds[kind];
    const double wanted =
        std::min<double>(k, agents.count() - agents.state.dying - (except >= 0 && !agents.is_dead(except) ? 1 : 0));
    double reach = worker->last_reach > 0 ? worker->last_reach : first_reach(worker, kind, frozen);
    for (int tries = 0;; reach *= ++tries < 4 ? 1.4 : 4) {
      (frozen != 0 ? find_frozen : find_moving)(worker, kind, {x, y, z}, std::min(reach, radius), except, list);
      if (list[0] >= wanted || reach >= radius) break;
    }
    const auto kept = size_t(std::min(list[0], k));
    sort_nearest(neighbours_in(list), kept, agents);
    list[0] = double(kept);
    worker->last_reach = kept > 0 && double(kept) == k ? 1.25 * std::sqrt(neighbours_in(list).back().distance2)
                                                       : std::min(reach, radius);
  });
}

void reject(Worker* worker, int scratch, int entry) noexcept { neighbours_in(worker->lists[scratch])[entry].row = -1; }

// The living rows of a bucket, by id.
void list_bucket(const world::Kind& kind, const space::Buckets& buckets, int bucket, std::vector<double>& list) {
  list.resize(1);
  buckets.for_each(bucket, [&](int32_t row) {
    if (!kind.is_dead(row)) list.push_back(row);
  });
  list[0] = double(list.size() - 1);
  if (list.size() > 2)
    std::sort(list.begin() + 1, list.end(),
              [&](double a, double b) { return kind.id(int32_t(a)) < kind.id(int32_t(b)); });
}

const double* on_list(Worker* worker, int scratch, int kind, int cells, int cell) noexcept {
  const auto& kinds = worker->runtime.world.kinds;
  return listed(worker, scratch, [&](auto& list) {
    list_bucket(*kinds[kind], worker->runtime.indexes[kind].on(*kinds[cells]), cell, list);
  });
}

const double* with_list(Worker* worker, int scratch, int resource, int slot) noexcept {
  const world::Field& ref = *worker->runtime.world.field_of(resource);
  return listed(worker, scratch, [&](auto& list) {
    list_bucket(ref.kind, worker->runtime.indexes[ref.kind.index].with(ref), slot, list);
  });
}

}  // namespace

std::vector<Intrinsic> query_intrinsics() {
  return {
      intrinsic("near_candidates", "*p:iidddd", near_candidates),
      intrinsic("near_list", "p:iiddddi", near_list),
      intrinsic("frozen_near_list", "p:iiddddi", frozen_near_list),
      intrinsic("nearest_list", "p:iiddddidi", nearest_list),
      intrinsic("first_reach", "=d:ii", first_reach),
      intrinsic("reject", "v:ii", reject),
      intrinsic("on_list", "p:iiii", on_list),
      intrinsic("with_list", "p:iii", with_list),
  };
}

}  // namespace skein::runtime
