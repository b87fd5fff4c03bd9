// Searches by distance. A thread has no fellows with whom to share a list of candidates, so for `near` it walks the
// runs of the grid itself, in queries/near.lua. The cells and their order are those of space::GridShape.
#include "device/heap.h"
#include "runtime/lists.h"

namespace skein::device {
namespace {

using runtime::Neighbour;
using space::GridShape;
using space::Point;

constexpr int kLevelBits = 3;  // A walk is named by its grid's place in the scene, and then its level.
static_assert(GridShape::kMaxLevels <= 1 << kLevelBits);

[[gnu::always_inline]] inline int32_t place_of_grid(const Scene& scene, int32_t kind) {
  for (int32_t place = 0; place < int32_t(scene.grids.size()); ++place)
    if (scene.grids[place].kind == kind) return place;
  ask_for(*scene.report, Want::grid, {kind});
}

[[gnu::always_inline]] inline const Grid& grid_of(const Scene& scene, int32_t kind) {
  return scene.grids[place_of_grid(scene, kind)];
}

[[gnu::always_inline]] inline const Grid::Level& level_of(const Scene& scene, int32_t walk) {
  return scene.grids[walk >> kLevelBits].levels[walk & ((1 << kLevelBits) - 1)];
}

[[gnu::always_inline]] inline void note_spans(Worker* worker, int axis, const GridShape::Spans& spans) {
  int32_t* parts = worker->walk.data() + axis * runtime::walk::kAxisParts;
  const bool is_split = spans.count == 2;
  parts[runtime::walk::kWrapped] = is_split ? spans.end[0] : 0;
  parts[runtime::walk::kFirst] = is_split ? spans.begin[1] : spans.begin[0];
  parts[runtime::walk::kCells] = spans.cells();
}

// Calls `visit` with each who is within the radius, in the grid's order.
template <class Visit>
void for_neighbours(const Grid& grid, const Point& at, double radius, int32_t except, Visit visit) {
  const GridShape& shape = grid.shape;
  const double reach = radius + grid.overhang;
  const double limit = space::squared_limit(radius);
  const int depth = shape.level_for(reach);
  const Grid::Level& level = grid.levels[depth];
  const auto offset = [&](int axis, int32_t row) {
    return axis < shape.space.dimensions ? space::offset_along(shape.space, axis, at[axis], grid.axes[axis][row]) : 0;
  };
  shape.for_runs(shape.spans_over(shape.widened({at, at}, reach), shape.levels[depth]), level.start,
                 [&](space::Run run) {
                   for (int32_t place = run.begin; place < run.end; ++place) {
                     const int32_t row = level.rows == nullptr ? place : level.rows[place];
                     const Point apart{offset(0, row), offset(1, row), offset(2, row)};
                     const double distance2 = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
                     if (distance2 <= limit && row != except) visit(Neighbour{double(row), apart, distance2});
                   }
                 });
}

Neighbour* neighbours_in(std::vector<double>& list) { return reinterpret_cast<Neighbour*>(list.data() + 1); }

void append(std::vector<double>& list, const Neighbour& neighbour) {
  list.resize(list.size() + runtime::kNeighbourSize);
  neighbours_in(list)[size_t(list[0])] = neighbour;
  ++list[0];
}

[[gnu::noinline]] const double* list_near(const Grid& grid, Point at, double radius, int32_t except,
                                          std::vector<double>& list) {
  list.assign(1, 0);
  for_neighbours(grid, at, radius, except, [&](const Neighbour& neighbour) { append(list, neighbour); });
  return list.data();
}

// Searches a circle that widens until it holds as many as are wanted. The nearest so far are kept as a heap, with the
// farthest of them on top.
[[gnu::noinline]] const double* list_nearest(const Grid& grid, Point at, double radius, int32_t except, double k,
                                             std::vector<double>& list) {
  constexpr double kGrowth = 2;
  const auto wanted = size_t(std::min<double>(k, grid.shape.count - (except >= 0 ? 1 : 0)));
  const auto nearer = [&](const Neighbour& a, const Neighbour& b) {
    if (a.distance2 != b.distance2) return a.distance2 < b.distance2;
    return grid.ids[int32_t(a.row)] < grid.ids[int32_t(b.row)];
  };
  const auto keep_if_near = [&](const Neighbour& neighbour) {
    if (size_t(list[0]) < wanted) {
      append(list, neighbour);
    } else if (nearer(neighbour, neighbours_in(list)[0])) {
      std::pop_heap(neighbours_in(list), neighbours_in(list) + wanted, nearer);
      neighbours_in(list)[wanted - 1] = neighbour;
    } else {
      return;
    }
    std::push_heap(neighbours_in(list), neighbours_in(list) + size_t(list[0]), nearer);
  };

  list.assign(1, 0);
  double reach = grid.shape.typical_reach;
  for (bool is_last = wanted == 0; !is_last; reach *= kGrowth) {
    list.assign(1, 0);
    for_neighbours(grid, at, std::min(reach, radius), except, keep_if_near);
    is_last = size_t(list[0]) == wanted || !(reach < radius);
  }
  std::sort_heap(neighbours_in(list), neighbours_in(list) + size_t(list[0]), nearer);
  return list.data();
}

// It gives what runtime::slow_frozen_circles does, since it decides whom a model's test is asked about.
[[gnu::noinline]] bool is_slow(const Grid& grid, Point at, double radius, double met) {
  const GridShape& shape = grid.shape;
  const double most = GridShape::patience(met);
  const int32_t* start = grid.levels[shape.level_for(radius)].start;
  return shape.misleads(met) || shape.walk_cost({at, at}, radius, start, most) > most;
}

}  // namespace

SKEIN_CALL int32_t skein_call_begin_walk(Worker* worker, int32_t kind, int32_t dimensions, double x, double y, double z,
                                         double radius) {
  const int32_t place = place_of_grid(worker->scene, kind);
  const Grid& grid = worker->scene.grids[place];
  const GridShape& shape = grid.shape;
  __builtin_assume(shape.space.dimensions == dimensions);
  const int depth = shape.level_for(radius);
  const Point at{x, y, z};
  const space::Box reach = shape.widened({at, at}, radius);
  note_spans(worker, 0, shape.spans_along(0, reach, shape.levels[depth]));
  note_spans(worker, 1, shape.spans_along(1, reach, shape.levels[depth]));
  if (dimensions == 3) note_spans(worker, 2, shape.spans_along(2, reach, shape.levels[depth]));
  worker->walk[runtime::walk::kSeam] = shape.crosses_seam(reach) ? 1 : 0;
  worker->walk[runtime::walk::kInOrder] = grid.levels[depth].rows == nullptr ? 1 : 0;
  return (place << kLevelBits) | depth;
}

SKEIN_CALL int32_t skein_call_walk_part(Worker* worker, int32_t /*walk*/, int32_t part) { return worker->walk[part]; }

SKEIN_CALL int32_t skein_call_cell_start(Worker* worker, int32_t walk, int32_t x, int32_t y, int32_t z) {
  const std::array<int, 3>& cells = worker->scene.grids[walk >> kLevelBits].shape.cells;
  return level_of(worker->scene, walk).start[(z * cells[1] + y) * cells[0] + x];
}

SKEIN_CALL int32_t skein_call_sorted_row(Worker* worker, int32_t walk, int32_t place) {
  return level_of(worker->scene, walk).rows[place];
}

SKEIN_CALL uint32_t skein_call_next_place(Worker* /*worker*/, uint32_t place) { return place + 1; }

SKEIN_CALL double skein_call_first_reach(Worker* worker, int32_t kind, int32_t /*frozen*/) {
  return grid_of(worker->scene, kind).shape.typical_reach;
}

SKEIN_CALL int32_t skein_call_is_slow(Worker* worker, int32_t kind, double x, double y, double z, double radius,
                                      double met, int32_t /*frozen*/, int32_t /*tested*/) {
  const Grid& grid = grid_of(worker->scene, kind);
  return radius > grid.shape.easy_reach && is_slow(grid, {x, y, z}, radius, met) ? 1 : 0;
}

SKEIN_CALL const double* skein_call_frozen_near_list(Worker* worker, int32_t scratch, int32_t kind, double x, double y,
                                                     double z, double radius, int32_t except) {
  return list_near(grid_of(worker->scene, kind), {x, y, z}, radius, except, heap_of(worker).scratch(scratch));
}

SKEIN_CALL const double* skein_call_nearest_list(Worker* worker, int32_t scratch, int32_t kind, double x, double y,
                                                 double z, double radius, int32_t except, double k,
                                                 int32_t /*frozen*/) {
  return list_nearest(grid_of(worker->scene, kind), {x, y, z}, radius, except, k, heap_of(worker).scratch(scratch));
}

SKEIN_CALL void skein_call_reject(Worker* worker, int32_t scratch, int32_t entry) {
  neighbours_in(heap_of(worker).scratch(scratch))[entry].row = runtime::kRejected;
}

}  // namespace skein::device
