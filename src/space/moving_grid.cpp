#include "space/moving_grid.h"

#include <xmmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace skein::space {
namespace {

constexpr int kAgentsABucket = 3;
constexpr double kMostCells = 0x1p44;

Point position_of(const Points& points, int32_t row) {
  return {points.axes[0][row], points.axes[1][row], points.space->dimensions == 3 ? points.axes[2][row] : 0};
}

}  // namespace

MovingGrid::Block::Block() { axes[0].fill(NAN); }

// A circle, widened by more than floats can be out.
class MovingGrid::Sieve {
 public:
  Sieve(const protocol::SpaceInfo& space, const Point& at, double radius)  // NOLINT(*-member-init)
      : solid_(space.dimensions == 3) {
    const double reach = radius + 1e-6 * (radius + space.size[0] + space.size[1] + (solid_ ? space.size[2] : 0));
    limit_ = _mm_set1_ps(float(reach * reach + 1e-36));
    for (int axis = 0; axis < 3; ++axis)
      axes_[axis] = {_mm_set1_ps(float(at[axis])),
                     _mm_set1_ps(space.wraps[axis] ? float(space.size[axis]) : HUGE_VALF)};
  }

  /// A bit for each lane that is inside.
  [[nodiscard]] unsigned inside(const Block& block) const { return four(block, 0) | four(block, 4) << 4; }

 private:
  struct Along {
    __m128 at, size;
  };

  [[nodiscard]] __m128 square(const Block& block, int axis, int lane) const {
    const __m128 straight = _mm_andnot_ps(_mm_set1_ps(-0.0F), _mm_load_ps(&block.axes[axis][lane]) - axes_[axis].at);
    const __m128 shorter = _mm_min_ps(axes_[axis].size - straight, straight);  // NOLINT(portability-simd-intrinsics)
    return shorter * shorter;
  }
  [[nodiscard]] unsigned four(const Block& block, int lane) const {
    const __m128 flat = square(block, 0, lane) + square(block, 1, lane);
    return _mm_movemask_ps(_mm_cmple_ps(solid_ ? flat + square(block, 2, lane) : flat, limit_));
  }

  std::array<Along, 3> axes_;
  __m128 limit_;
  bool solid_;
};

// Buckets go to the axes along which the agents are spread the most, so a road in a huge world gets them all.
void MovingGrid::fold(const Points& points, double cell_size) {
  axes_ = {};
  Point spread{};
  double cells = 1;
  for (int axis = 0; axis < space_->dimensions; ++axis) {
    axes_[axis].cells = int64_t(std::clamp(space_->size[axis] / cell_size, 1.0, kMostCells));
    cells *= double(axes_[axis].cells);
  }
  const int32_t most = points.count / kAgentsABucket + 1;
  for (int axis = 0; axis < space_->dimensions; ++axis) {
    if (cells <= most) {
      axes_[axis].period = int32_t(axes_[axis].cells);
      continue;
    }
    double low = HUGE_VAL, high = 0;
    for (const double value : std::span(points.axes[axis], points.count))
      low = std::min(low, value), high = std::max(high, value);
    spread[axis] = std::max(high - low, cell_size);
  }
  while (cells > most && axes_[0].period * axes_[1].period * axes_[2].period * 2 <= most) {
    const auto widest = std::ranges::max_element(spread) - spread.begin();
    Axis& axis = axes_[widest];
    axis.period = int32_t(std::min(int64_t{2} * axis.period, axis.cells));
    spread[widest] = axis.period == axis.cells ? 0 : spread[widest] / 2;
  }
  for (int i = 0; i < 3; ++i) {
    axes_[i].cells -= axes_[i].cells % axes_[i].period;
    axes_[i].scale = i < space_->dimensions ? double(axes_[i].cells) / space_->size[i] : 0;
  }
}

void MovingGrid::build(const Points& points, double radius) {
  space_ = points.space;
  built_for_ = points.count;
  fold(points, std::clamp(even_spacing(*space_, points.count / 4.0), radius, 2 * radius));
  blocks_.assign(size_t(axes_[0].period) * axes_[1].period * axes_[2].period, {});
  spare_blocks_.clear();
  places_.assign(points.count, {});
  for (int32_t row = 0; row < points.count; ++row) update(points, row);
}

void MovingGrid::put(const Floats& position, int32_t row, const Place& place) {
  Block& block = blocks_[place.block];
  for (int axis = 0; axis < 3; ++axis) block.axes[axis][place.lane] = position[axis];
  block.rows[place.lane] = row;
  places_[row] = place;
}

void MovingGrid::move_block(int32_t from, int32_t to) {
  blocks_[to] = blocks_[from];
  for (const int32_t row : blocks_[to].rows) places_[row].block = to;
}

void MovingGrid::insert(const Floats& position, int32_t row, int32_t bucket) {
  if (blocks_[bucket].used == kLanes) {
    if (spare_blocks_.empty()) spare_blocks_.push_back(int32_t(blocks_.size())), blocks_.emplace_back();
    move_block(bucket, spare_blocks_.back());
    blocks_[bucket] = {};
    blocks_[bucket].next = spare_blocks_.back();
    spare_blocks_.pop_back();
  }
  put(position, row, {bucket, bucket, blocks_[bucket].used++});
}

void MovingGrid::remove(Place place) {
  Block& first = blocks_[place.bucket];
  const int last = --first.used;
  put({first.axes[0][last], first.axes[1][last], first.axes[2][last]}, first.rows[last], place);
  first.axes[0][last] = NAN;
  if (last > 0 || first.next == kNone) return;
  spare_blocks_.push_back(first.next);
  move_block(first.next, place.bucket);
}

void MovingGrid::update(const Points& points, int32_t row) {
  const Point position = position_of(points, row);
  if (std::isnan(position[0])) return;
  int32_t bucket = 0;
  for (int i = space_->dimensions; i-- > 0;) {
    const Axis& axis = axes_[i];
    bucket = bucket * axis.period + axis.folded(std::min(int64_t(position[i] * axis.scale), axis.cells - 1));
  }
  if (size_t(row) >= places_.size()) places_.resize(row + 1);
  const Place old = places_[row];
  const Floats rounded{float(position[0]), float(position[1]), float(position[2])};
  if (old.bucket == bucket) return put(rounded, row, old);
  if (old.bucket != kNone) remove(old);
  insert(rounded, row, bucket);
}

MovingGrid::Span MovingGrid::span(int along, double at, double radius) const {
  const Axis& axis = axes_[along];
  const double reach = padded(radius, space_->size[along]), low = (at - reach) * axis.scale,
               high = (at + reach) * axis.scale;
  if (!(high - low < axis.period)) return {0, axis.period};
  const bool wraps = space_->wraps[along];
  const auto cell = [&](double v) { return floor_of(wraps ? v : std::clamp(v, 0.0, double(axis.cells - 1))); };
  const int64_t first = cell(low);
  return {axis.folded(first < 0 ? first + axis.cells : std::min(first, axis.cells - 1)),
          int32_t(std::min<int64_t>(cell(high) - first + 1, axis.period))};
}

std::span<int32_t> MovingGrid::find(const Point& at, double radius, std::vector<int32_t>& room) const {
  const Sieve sieve(*space_, at, radius);
  const Span across = span(0, at[0], radius), down = span(1, at[1], radius),
             deep = space_->dimensions == 3 ? span(2, at[2], radius) : Span{};
  if (room.size() < places_.size()) room.resize(places_.size());

  // The bits of several blocks are read out together, which ends fewer loops at a time that nobody can predict.
  std::array<const Block*, 64 / kLanes> sifted;  // NOLINT(*-member-init): filled below
  uint64_t bits = 0;
  size_t waiting = 0;
  int32_t* found = room.data();
  const auto read_out = [&] {
    for (; bits != 0; bits &= bits - 1) {
      const unsigned bit = std::countr_zero(bits);
      *found++ = sifted[bit / kLanes]->rows[bit % kLanes];
    }
    waiting = 0;
  };
  const auto step = [&](int32_t& cell, int axis) { cell = cell + 1 == axes_[axis].period ? 0 : cell + 1; };
  for (int32_t k = 0, z = deep.first; k < deep.count; ++k, step(z, 2)) {
    for (int32_t j = 0, y = down.first; j < down.count; ++j, step(y, 1)) {
      const int32_t strip = (z * axes_[1].period + y) * axes_[0].period;
      for (int32_t i = 0, x = across.first; i < across.count; ++i, step(x, 0)) {
        for (int32_t block = strip + x; block != kNone; block = blocks_[block].next) {
          bits |= uint64_t{sieve.inside(*(sifted[waiting] = &blocks_[block]))} << (waiting * kLanes);
          if (++waiting == sifted.size()) read_out();
        }
      }
    }
  }
  read_out();
  return {room.data(), found};
}

}  // namespace skein::space
