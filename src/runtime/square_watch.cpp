#include "runtime/square_watch.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace skein::runtime {

SquareWatch::SquareWatch(const world::Field& field)
    : field_(field), width_(field.kind.info.squares[0]), tiling_(width_, field.kind.info.squares[1]) {}

void SquareWatch::note_rise(std::optional<int32_t> row) noexcept {
  if (writes_ == written_.size()) return;
  ++rises_;
  if (!row) return;
  written_[writes_] = *row;
  ++writes_;
}

void SquareWatch::add_changed_tiles(uint64_t& seen, std::vector<int>& tiles) {
  const std::scoped_lock lock(mutex_);
  if (copy_.empty() || version_ != field_.version) look();
  for (int tile = 0; tile < tiling_.count(); ++tile)
    if (changed_at_[tile] > seen) tiles.push_back(tile);
  seen = looks_;
}

void SquareWatch::look() {
  const world::Column& column = field_.columns[0];
  ++looks_;
  if (copy_.empty()) {
    changed_at_.assign(tiling_.count(), looks_);
    copy_.assign(column.as(), column.as() + (field_.kind.count() * column.row_bytes()));
  } else if (version_ + rises_ == field_.version) {
    for (const int32_t row : std::span(written_).first(writes_)) compare({row % width_, row / width_}, 1);
  } else {
    for (int y = 0; y < field_.kind.info.squares[1]; ++y) compare({0, y}, width_);
  }
  version_ = field_.version;
  writes_ = 0;
  rises_ = 0;
}

// The squares are in one row of the map, and start a tile unless there is only one.
void SquareWatch::compare(space::Square first, int length) {
  const world::Column& column = field_.columns[0];
  const size_t start = ((static_cast<size_t>(first.y) * width_) + first.x) * column.row_bytes();
  const size_t bytes = length * column.row_bytes();
  if (std::memcmp(copy_.data() + start, column.as() + start, bytes) == 0) return;

  if (length <= space::Tiling::kSide) {
    std::memcpy(copy_.data() + start, column.as() + start, bytes);
    changed_at_[tiling_.tile_of(first)] = looks_;
    return;
  }
  for (int x = 0; x < length; x += space::Tiling::kSide)
    compare({first.x + x, first.y}, std::min(space::Tiling::kSide, length - x));
}

}  // namespace skein::runtime
