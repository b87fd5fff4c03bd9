#include "runtime/indexes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace skein::runtime {

space::Points Indexes::centres() {
  const protocol::KindInfo& info = kind_.info;
  const protocol::SpaceInfo& space = world_.spaces[info.space];
  std::call_once(centres_made_, [&] {
    for (int32_t row = 0; row < kind_.count(); ++row)
      for (int axis = 0, rest = row; axis < space.dimensions; rest /= info.squares[axis++])
        centres_[axis].push_back((rest % info.squares[axis] + 0.5) * info.side);
  });
  return {&space, {centres_[0].data(), centres_[1].data(), centres_[2].data()}, kind_.ids.as<double>(), kind_.count()};
}

void Indexes::build_grid() {
  const std::scoped_lock lock(building_);
  if (grid_stamp_ == stamp(kind_.position())) return;
  std::vector<int32_t> by_id;
  grid_.build(points(), [&] {
    kind_.index_slots();
    for (auto rank = int32_t(by_id.size()); rank < kind_.count(); ++rank) by_id.push_back(kind_.row_by_id(rank));
    return std::span<const int32_t>(by_id);
  });
  grid_stamp_ = stamp(kind_.position());
}

void Indexes::arrange() {
  if (arranged_stamp_ == stamp(kind_.position())) return;
  kind_.arrange(grid().order());
  grid_.rows_arranged();
  grid_stamp_ = arranged_stamp_ = stamp(kind_.position());
}

void Indexes::follow() { std::atomic_ref(kind_.state.followed).store(1, std::memory_order_relaxed); }

uint64_t Indexes::moment() {
  follow();
  return stamp(kind_.position()) + moves_;
}

const space::MovingGrid& Indexes::moving_grid(double radius) {
  const protocol::SpaceInfo& space = world_.spaces[kind_.info.space];
  const double extent = std::max(space.size[0], space.size[1]), size = std::clamp(radius, extent * 0x1p-30, extent / 2);
  const auto power = int(std::bit_cast<uint64_t>(size) >> 52);
  const auto find = [&] {
    Moving* found = first_moving_.load(std::memory_order_acquire);
    while (found != nullptr && found->power != power) found = found->next;
    return found;
  };
  const auto is_fresh = [&](const Moving* moving) {
    return moving->stamp.load(std::memory_order_acquire) == stamp(kind_.position());
  };
  Moving* found = find();
  if (found != nullptr && is_fresh(found)) return found->grid;

  const std::scoped_lock lock(building_);
  if (found = find(); found == nullptr) first_moving_ = found = &moving_.emplace_back(power, first_moving_.load());
  if (is_fresh(found)) return found->grid;
  found->grid.build(points(), size);
  follow();
  found->stamp = stamp(kind_.position());
  return found->grid;
}

int32_t Indexes::bucket_of(const Grouping& grouping, const space::Points& points, int32_t row) const {
  if (grouping.cells == nullptr) return grouping.field->columns[0].as<int32_t>()[row];
  if (std::isnan(points.axes[0][row])) return space::Buckets::kNone;
  const protocol::KindInfo& cells = grouping.cells->info;
  int32_t cell = 0;
  for (int axis = points.space->dimensions; axis-- > 0;)
    cell = cell * cells.squares[axis] + std::min(int32_t(points.axes[axis][row] / cells.side), cells.squares[axis] - 1);
  return cell;
}

const space::Buckets& Indexes::grouping(int resource) {
  const auto find = [&] {
    Grouping* found = first_grouping_.load(std::memory_order_acquire);
    while (found != nullptr && found->resource != resource) found = found->next;
    return found;
  };
  Grouping* found = find();
  if (found != nullptr && found->stamp.load(std::memory_order_acquire) == stamp(found->field)) return found->buckets;

  const std::scoped_lock lock(building_);
  if (found = find(); found == nullptr) {
    const world::Field* ref = world_.field_of(resource);
    found = &groupings_.emplace_back(resource, ref != nullptr ? ref : kind_.position(),
                                     ref != nullptr ? nullptr : &world_.kind_of(resource));
    found->next = first_grouping_.load();
    first_grouping_ = found;
  }
  if (found->stamp == stamp(found->field)) return found->buckets;
  const space::Points all = found->cells != nullptr ? points() : space::Points{};
  found->buckets.reset(found->cells != nullptr ? found->cells->count() : 0, kind_.count());
  // Backwards, so that rows come out ascending and seldom need sorting.
  for (int32_t row = kind_.count(); row-- > 0;) found->buckets.move(row, bucket_of(*found, all, row));
  follow();
  found->stamp = stamp(found->field);
  return found->buckets;
}

// Another rule may be using the indexes that rest on other fields, or adding to them.
void Indexes::changed(const world::Field& field, int32_t row) {
  const uint64_t now = stamp(&field);
  const bool moved = &field == kind_.position();
  const space::Points all = moved ? points() : space::Points{};
  for (Grouping* each = first_grouping_.load(std::memory_order_acquire); each != nullptr; each = each->next)
    if (each->field == &field && each->stamp == now) each->buckets.move(row, bucket_of(*each, all, row));
  if (!moved) return;
  ++moves_;
  for (Moving* each = first_moving_; each != nullptr; each = each->next) {
    if (each->grid.is_outgrown(all)) each->stamp = kNever;
    if (each->stamp == now) each->grid.update(all, row);
  }
}

void Indexes::begin_tick() {
  if (kind_.state.followed == 0) return;
  ++moves_;
  const bool any_fresh =
      std::ranges::any_of(groupings_, [&](const Grouping& each) { return each.stamp == stamp(each.field); }) ||
      std::ranges::any_of(moving_, [&](const Moving& each) { return each.stamp == stamp(kind_.position()); });
  kind_.state.followed = any_fresh ? 1 : 0;
}

}  // namespace skein::runtime
