#include "runtime/indexes.h"

#include <algorithm>
#include <cmath>

namespace skein::runtime {
namespace {

constexpr int32_t kFewEnoughToScan = 1200;

}  // namespace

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

bool Indexes::moving_candidates(const space::Point& at, double radius, std::vector<int32_t>& out) {
  const space::Points all = points();
  const double extent = std::max(all.space->size[0], all.space->size[1]);
  if (all.count <= kFewEnoughToScan || radius * 16 > extent) return space::scan_all(all, at, radius, out), true;
  const std::scoped_lock lock(building_);
  const int power = std::ilogb(std::max(radius, extent * 0x1p-30) * (2 - 1e-9));
  Moving& moving = moving_[power];
  if (moving.stamp != stamp(kind_.position()) || moving.grid.is_outgrown(all)) {
    moving.grid.build(all, std::ldexp(1.0, power));
    moving.stamp = stamp(kind_.position());
    kind_.state.followed = 1;
  }
  moving.grid.candidates(all, at, radius, out);
  return false;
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
  kind_.state.followed = 1;
  found->stamp = stamp(found->field);
  return found->buckets;
}

void Indexes::changed(int32_t row) {
  const space::Points all = kind_.position() != nullptr ? points() : space::Points{};
  bool followed = false;
  for (Grouping& grouping : groupings_) {
    if (grouping.stamp.load(std::memory_order_relaxed) != stamp(grouping.field)) continue;
    grouping.buckets.move(row, bucket_of(grouping, all, row));
    followed = true;
  }
  for (auto& [power, moving] : moving_) {
    if (moving.stamp != stamp(kind_.position())) continue;
    moving.grid.update(all, row);
    followed = true;
  }
  kind_.state.followed = followed ? 1 : 0;
}

}  // namespace skein::runtime
