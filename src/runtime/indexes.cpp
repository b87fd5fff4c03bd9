// Each index carries the stamp of the data that it was built from. Readers compare stamps without a lock; one that
// finds an index stale takes the lock, looks again, builds it, and stores the new stamp last.
#include "runtime/indexes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::runtime {

space::Points Indexes::centres() {
  const protocol::KindInfo& info = kind_.info;
  SKEIN_ASSERT(info.role == protocol::Role::cells);
  const protocol::SpaceInfo& space = world_.spaces[info.space];
  std::call_once(centres_made_, [&] {
    for (int32_t row = 0; row < kind_.count(); ++row) {
      int32_t rest = row;
      for (int axis = 0; axis < space.dimensions; ++axis) {
        centres_[axis].push_back(space.origin[axis] + (rest % info.squares[axis] + 0.5) * info.side);
        rest /= info.squares[axis];
      }
    }
  });
  return {&space, {centres_[0].data(), centres_[1].data(), centres_[2].data()}, kind_.ids.as<double>(), kind_.count()};
}

double Indexes::overhang_of_cells() const {
  const protocol::KindInfo& info = kind_.info;
  const protocol::SpaceInfo& space = world_.spaces[info.space];
  for (int axis = 0; axis < space.dimensions; ++axis) {
    const double last_centre = (info.squares[axis] - 0.5) * info.side;
    const double origin = space.origin[axis];
    if (space.wraps[axis] && origin + last_centre >= origin + space.size[axis]) return info.side;
  }
  return 0;
}

void Indexes::build_grid() {
  const std::scoped_lock lock(building_);
  if (grid_stamp_ == stamp(kind_.position())) return;
  std::vector<int32_t> by_id;
  const auto rows_by_id = [&] {
    if (by_id.empty()) {
      kind_.index_slots();
      for (int32_t rank = 0; rank < kind_.count(); ++rank) by_id.push_back(kind_.row_by_id(rank));
    }
    return std::span<const int32_t>(by_id);
  };
  grid_.build(points(), rows_by_id, world_.stop);
  grid_stamp_ = stamp(kind_.position());
}

void Indexes::arrange() {
  constexpr int32_t kFewestArranged = 32;  // Fewer are a few blocks of lanes, which gain less than the moving costs.
  if (kind_.count() < kFewestArranged && !world::always_splits()) return;
  if (arranged_stamp_ == stamp(kind_.position())) return;
  const bool by_tree = grid().is_jammed();
  if (by_tree) {
    const std::vector<int32_t> order = tree().order();
    kind_.arrange(order, world_.stop);
    grid_.rows_arranged(order);
    tree_.rows_arranged();
  } else {
    kind_.arrange(grid_.order(), world_.stop);
    grid_.rows_arranged();
  }

  // Moving the rows has changed the stamp, but those have followed.
  arranged_stamp_ = stamp(kind_.position());
  grid_stamp_ = arranged_stamp_;
  if (by_tree) tree_stamp_ = arranged_stamp_;
}

// Nobody can be searching the tree meanwhile: whoever has asked for it since the last move is waiting here.
void Indexes::refresh_tree() {
  const std::scoped_lock lock(building_);
  const bool was_fresh = tree_is_fresh();
  if (was_fresh && tree_moves_ == moves_) return;

  tree_stamp_ = kNever;  // In case it stops half way.
  const space::Points all = points();
  if (was_fresh) {
    world_.stop.for_each(tree_backlog_, [&](int32_t row) { tree_.update(all, row); });
  } else {
    tree_.build(all, world_.stop);
    follow();
  }
  tree_backlog_.clear();
  tree_moves_ = moves_;
  tree_stamp_ = stamp(kind_.position());
}

void Indexes::note_waste(Use use, double rows) {
  constexpr double kRowsToBuildAnEntry = 24;
  const std::scoped_lock lock(building_);
  const uint64_t now = stamp(kind_.position());
  Waste& waste = waste_[size_t(use)];
  if (waste.stamp != now) waste.rows = 0;
  waste.stamp = now;
  waste.rows += rows;
  if (waste.rows > kRowsToBuildAnEntry * kind_.count()) waste.enough_at = now;
}

void Indexes::follow() { std::atomic_ref(kind_.state.followed).store(1, std::memory_order_relaxed); }

uint64_t Indexes::moment() {
  follow();
  return stamp(kind_.position()) + moves_;
}

Indexes::Moving* Indexes::find_moving(int power) const {
  Moving* found = first_moving_.load(std::memory_order_acquire);
  while (found != nullptr && found->power != power) found = found->next;
  return found;
}

const space::MovingGrid& Indexes::moving_grid(double radius) {
  constexpr double kFinestCell = 0x1p-30;  // Of the space.
  constexpr int kFractionBits = 52;
  const protocol::SpaceInfo& space = world_.spaces[kind_.info.space];
  const double extent = std::max(space.size[0], space.size[1]);
  const double size = std::clamp(radius, extent * kFinestCell, extent / 2);
  const auto power = int(std::bit_cast<uint64_t>(size) >> kFractionBits);

  Moving* found = find_moving(power);
  if (found != nullptr && is_fresh(*found)) return found->grid;

  const std::scoped_lock lock(building_);
  found = find_moving(power);
  if (found == nullptr) {
    found = &moving_.emplace_back(power, first_moving_.load());
    first_moving_ = found;
  }
  if (is_fresh(*found)) return found->grid;
  found->grid.build(points(), size, world_.stop);
  follow();
  found->stamp = stamp(kind_.position());
  return found->grid;
}

int32_t Indexes::bucket_of(const Grouping& grouping, const space::Points& points, int32_t row) const {
  if (grouping.cells == nullptr) return grouping.field->columns[0].as<int32_t>()[row];
  // A newborn has no position until its initialiser gives it one.
  if (std::isnan(points.axes[0][row])) return space::Buckets::kNone;
  const protocol::KindInfo& cells = grouping.cells->info;
  int32_t cell = 0;
  for (int axis = points.space->dimensions - 1; axis >= 0; --axis) {
    const double from_origin = points.axes[axis][row] - points.space->origin[axis];
    const int32_t square = std::min(int32_t(from_origin / cells.side), cells.squares[axis] - 1);
    cell = cell * cells.squares[axis] + square;
  }
  SKEIN_ASSERT(cell >= 0 && cell < grouping.cells->count());
  return cell;
}

Indexes::Grouping* Indexes::find_grouping(int resource) const {
  Grouping* found = first_grouping_.load(std::memory_order_acquire);
  while (found != nullptr && found->resource != resource) found = found->next;
  return found;
}

// The resource is a ref field of this kind, or a kind of cells.
Indexes::Grouping& Indexes::add_grouping(int resource) {
  const world::Field* ref = world_.field_of(resource);
  Grouping& added = ref != nullptr ? groupings_.emplace_back(resource, ref, nullptr)
                                   : groupings_.emplace_back(resource, kind_.position(), &world_.kind_of(resource));
  SKEIN_ASSERT(added.field != nullptr && &added.field->kind == &kind_);
  added.next = first_grouping_.load();
  first_grouping_ = &added;
  return added;
}

const space::Buckets& Indexes::grouping(int resource) {
  Grouping* found = find_grouping(resource);
  if (found != nullptr && is_fresh(*found)) return found->buckets;

  const std::scoped_lock lock(building_);
  found = find_grouping(resource);
  if (found == nullptr) found = &add_grouping(resource);
  if (is_fresh(*found)) return found->buckets;

  const bool by_cell = found->cells != nullptr;
  const space::Points all = by_cell ? points() : space::Points{};
  found->buckets.reset(by_cell ? found->cells->count() : 0, kind_.count());
  // Backwards, so that rows come out ascending and seldom need sorting.
  for (int32_t row = kind_.count() - 1; row >= 0; --row) found->buckets.move(row, bucket_of(*found, all, row));
  follow();
  found->stamp = stamp(found->field);
  return found->buckets;
}

// Another rule may be using the indexes that rest on other fields, or adding to them.
void Indexes::changed(const world::Field& field, int32_t row) {
  SKEIN_ASSERT(&field.kind == &kind_ && row >= 0 && row < kind_.count());
  const uint64_t now = stamp(&field);
  const bool moved = &field == kind_.position();
  const space::Points all = moved ? points() : space::Points{};
  for (Grouping* each = first_grouping_.load(std::memory_order_acquire); each != nullptr; each = each->next)
    if (each->field == &field && each->stamp == now) each->buckets.move(row, bucket_of(*each, all, row));
  if (!moved) return;

  // Searches for the nearest may have built many grids before they turned to the tree. Any still wanted is built again.
  const bool tree_took_over = grids_dropped_at_ != now && prefers_tree(Use::nearest);
  if (tree_took_over) grids_dropped_at_ = now;

  ++moves_;
  for (Moving* each = first_moving_; each != nullptr; each = each->next) {
    if (tree_took_over || each->grid.is_outgrown(all)) each->stamp = kNever;
    if (each->stamp == now) each->grid.update(all, row);
  }

  // The tree follows only when it is next asked, and after many moves it is quicker to build again.
  constexpr size_t kBuildsToAnUpdate = 4;
  if (tree_stamp_ != now) return;
  tree_backlog_.push_back(row);
  if (tree_backlog_.size() * kBuildsToAnUpdate > size_t(kind_.count())) tree_stamp_ = kNever;
}

void Indexes::begin_tick() {
  if (kind_.state.followed == 0) return;
  ++moves_;  // Moves may go unheard from here on, so no earlier search may be used again.
  const auto fresh = [&](const auto& index) { return is_fresh(index); };
  const bool any_fresh =
      std::ranges::any_of(groupings_, fresh) || std::ranges::any_of(moving_, fresh) || tree_is_fresh();
  kind_.state.followed = any_fresh ? 1 : 0;
}

}  // namespace skein::runtime
