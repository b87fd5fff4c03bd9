#include "gpu/indexes.h"

#include "base/timeline.h"

namespace skein::gpu {
namespace {

using space::GridShape;

uint64_t stamp_of_places(const world::Kind& kind) {
  return kind.position() != nullptr ? Mirror::stamp(*kind.position()) : kind.layout_version;
}

}  // namespace

GridShape::Axes Indexes::axes_of(const world::Kind& kind) {
  const int dimensions = runtime_.world.spaces[kind.info.space].dimensions;
  GridShape::Axes axes{};
  if (kind.position() != nullptr) {
    for (int axis = 0; axis < dimensions; ++axis) axes[axis] = mirror_.columns(*kind.position())[axis].now.as<double>();
    return axes;
  }

  std::deque<Memory>& centres = grids_[kind.index].centres;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (std::ssize(centres) == axis) {
      Memory made(device_);
      const double* at_home = runtime_.indexes[kind.index].points().axes[axis];
      device_.upload(made.room_for<double>(kind.count()), at_home, kind.count() * sizeof(double));
      centres.emplace_back(device_).swap(made);
    }
    axes[axis] = centres[axis].as<double>();
  }
  return axes;
}

Indexes::Grid& Indexes::fresh_grid(const world::Kind& kind) {
  Grid& grid = grids_[kind.index];
  if (grid.stamp == stamp_of_places(kind)) return grid;
  const Timeline::Span span("sorting into the grid");
  GridShape& shape = grid.shape;
  const GridShape::Axes axes = axes_of(kind);
  const auto* ids = mirror_.members(kind).ids.now.as<double>();
  device::Tickets tickets{};

  const auto sort = [&](int depth) {
    if (std::ssize(grid.levels) == depth) grid.levels.emplace_back(device_);
    GridShape::Level& level = shape.levels[depth];
    tickets = sorter_.begin(kind.count(), int64_t(shape.cell_count()), grid.levels[depth]);
    device_.run(kind.count(), device::CountIntoCells{shape, level, axes, tickets});
    const device::Crowd crowd = sorter_.finish(ids);
    level.fullest = crowd.fullest;
    level.crowding = double(crowd.squares) / std::max(kind.count(), 1);
  };
  const auto take_samples = [&](int depth) {
    GridShape::Samples samples{};
    auto* room = scratch_.room_for<GridShape::Sample>(samples.size());
    device_.run(GridShape::kSamples,
                device::SampleCells{shape, axes, tickets, grid.levels[depth].sorted.as<int32_t>(), room});
    device_.download(samples.data(), room, sizeof samples);
    return samples;
  };
  shape.begin(runtime_.world.spaces[kind.info.space], kind.count());
  shape.choose_levels(sort, take_samples);
  grid.is_arranged = false;
  grid.stamp = stamp_of_places(kind);
  return grid;
}

device::Grid Indexes::grid(const world::Kind& kind) {
  const Grid& grid = fresh_grid(kind);
  device::Grid made{.kind = kind.index,
                    .shape = grid.shape,
                    .axes = axes_of(kind),
                    .ids = mirror_.members(kind).ids.now.as<double>(),
                    .overhang = runtime_.indexes[kind.index].overhang()};
  for (int depth = 0; depth < grid.shape.depth; ++depth)
    made.levels[depth] = {grid.levels[depth].start.as<int32_t>(), grid.levels[depth].sorted.as<int32_t>()};
  if (grid.is_arranged) made.levels[grid.shape.depth - 1].rows = nullptr;
  return made;
}

// The rows take the order of the finest level. The other levels are then given the new number of each.
void Indexes::arrange(world::Kind& kind) {
  Grid& grid = fresh_grid(kind);
  if (grid.is_arranged) return;
  const int32_t count = kind.count();
  const int finest = grid.shape.depth - 1;
  const auto* order = grid.levels[finest].sorted.as<int32_t>();
  mirror_.make_room_to_move(kind);
  if (finest > 0) device_.run(count, device::Invert{order, scratch_.room_for<int32_t>(count)});
  for (int depth = 0; depth < finest; ++depth)
    device_.run(count, device::Translate{grid.levels[depth].sorted.as<int32_t>(), scratch_.as<int32_t>()});

  const Mirror::Members& members = mirror_.members(kind);
  if (kind.state.in_id_order != 0)
    device_.copy(members.order.now.as(), members.slots.now.as(), bytes_of(kind, kind.slots));
  mirror_.move_rows(kind, order, count);
  mirror_.note_rows(kind, {.count = count, .in_id_order = 0, .rows_are_slots = 0}, kind.slot_count());
  grid.is_arranged = true;
  grid.stamp = stamp_of_places(kind);
}

void Indexes::build(const world::Kind& kind, int resource, Lists& lists) {
  const world::World& world = runtime_.world;
  const world::Field* ref = world.field_of(resource);
  const world::Kind& groups = ref != nullptr ? *world.kinds[ref->info.target] : world.kind_of(resource);
  lists.group_count = groups.slot_count();
  const auto* ids = mirror_.members(kind).ids.now.as<double>();
  const device::Tickets tickets = sorter_.begin(kind.count(), lists.group_count, lists.groups);
  if (ref != nullptr) {
    device_.run(kind.count(), device::CountByRef{mirror_.columns(*ref)[0].now.as<int32_t>(), tickets});
  } else {
    const protocol::KindInfo& cells = groups.info;
    device_.run(kind.count(), device::CountBySquare{axes_of(kind), world.spaces[cells.space].origin, cells.squares,
                                                    cells.side, tickets});
  }

  const int32_t members = sorter_.finish(ids).sum;
  auto* room = lists.lists.room_for<double>(size_t(members) + lists.group_count + 1);
  device_.run(std::max(members, lists.group_count + 1),
              device::WriteMemberLists{tickets, lists.group_count, members, lists.groups.sorted.as<int32_t>(), room});
}

device::MemberLists Indexes::member_lists(const world::Kind& kind, int resource) {
  Lists& lists = lists_.try_emplace({kind.index, resource}, device_).first->second;
  const world::Field* ref = runtime_.world.field_of(resource);
  const uint64_t stamp = ref != nullptr ? Mirror::stamp(*ref) : stamp_of_places(kind);
  if (lists.stamp != stamp) build(kind, resource, lists);
  lists.stamp = stamp;
  return {kind.index, resource, lists.group_count, lists.groups.start.as<int32_t>(), lists.lists.as<double>()};
}

}  // namespace skein::gpu
