// How the grid follows agents as they move.
//
// The space is cut into cells about as wide as the radius. Along each axis the cells repeat after a period, and those
// that fall together share a bucket. A bucket is a chain of blocks of eight agents, of which only the first may be part
// full. An agent is added to that block, and one that leaves is replaced by that block's last, so a move takes constant
// time. The order in a bucket thus depends on history, which is why callers sort what they find.
#include "space/moving_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/assert.h"
#include "platform/simd.h"

namespace skein::space {
namespace {

namespace simd = platform::simd;
using platform::Floats4;

constexpr int kAgentsABucket = 3;
constexpr double kAgentsACell = 4;     // Where the radius leaves a choice.
constexpr double kMostCells = 0x1p44;  // Along an axis. More would outrun a double's precision.

// How far the agents are spread along an axis. NaNs are passed over.
double spread_along(const Points& points, int axis) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : std::span(points.axes[axis], points.count)) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return high - low;
}

// The grid holds points so, since floats could not tell neighbours apart that are far from 0.
Point from_origin(const protocol::SpaceInfo& space, const Point& at) {
  return {at[0] - space.origin[0], at[1] - space.origin[1], at[2] - space.origin[2]};
}

}  // namespace

MovingGrid::Block::Block() { axes[0].fill(NAN); }

// A circle, widened by more than floats can be out.
class MovingGrid::Sieve {
 public:
  Sieve(const protocol::SpaceInfo& space, const Point& at, double radius)  // NOLINT(*-member-init)
      : solid_(space.dimensions == 3) {
    constexpr double kFloatError = 1e-6;       // Relative to the largest numbers involved.
    constexpr double kFloatUnderflow = 1e-36;  // Squares below this lose their precision.
    const double largest = radius + space.size[0] + space.size[1] + (solid_ ? space.size[2] : 0);
    const double reach = radius + kFloatError * largest;
    limit_ = simd::floats4(float(reach * reach + kFloatUnderflow));
    for (int axis = 0; axis < 3; ++axis) {
      const float around = space.wraps[axis] ? float(space.size[axis]) : HUGE_VALF;
      axes_[axis] = {simd::floats4(float(at[axis])), simd::floats4(around)};
    }
  }

  /// A bit for each lane that is inside.
  [[nodiscard]] unsigned inside(const Block& block) const { return four(block, 0) | four(block, 4) << 4; }

 private:
  struct Along {
    Floats4 at;
    Floats4 around;
  };

  [[nodiscard]] Floats4 square(const Block& block, int axis, int lane) const {
    const Floats4 straight = simd::magnitude(simd::load4(&block.axes[axis][lane]) - axes_[axis].at);
    const Floats4 shorter = simd::lesser(axes_[axis].around - straight, straight);
    return shorter * shorter;
  }
  [[nodiscard]] unsigned four(const Block& block, int lane) const {
    const Floats4 flat = square(block, 0, lane) + square(block, 1, lane);
    return simd::lanes_at_most(solid_ ? flat + square(block, 2, lane) : flat, limit_);
  }

  std::array<Along, 3> axes_;
  Floats4 limit_;
  bool solid_;
};

// Buckets go to the axes along which the agents are spread the most, so a road in a huge world gets them all.
void MovingGrid::share_out_buckets(const Points& points, double cell_size, int32_t most_buckets) {
  Point spread{};
  for (int axis = 0; axis < space_->dimensions; ++axis) spread[axis] = std::max(spread_along(points, axis), cell_size);
  while (2 * bucket_count() <= most_buckets) {
    const auto widest = std::ranges::max_element(spread) - spread.begin();
    Axis& axis = axes_[widest];
    axis.period = int32_t(std::min(int64_t{2} * axis.period, axis.cells));
    spread[widest] = axis.period == axis.cells ? 0 : spread[widest] / 2;
  }
}

void MovingGrid::choose_axes(const Points& points, double cell_size) {
  axes_ = {};
  double cells = 1;
  for (int axis = 0; axis < space_->dimensions; ++axis) {
    axes_[axis].cells = int64_t(std::clamp(space_->size[axis] / cell_size, 1.0, kMostCells));
    cells *= double(axes_[axis].cells);
  }

  const int32_t most_buckets = points.count / kAgentsABucket + 1;
  if (cells <= most_buckets) {
    for (Axis& axis : axes_) axis.period = int32_t(axis.cells);
  } else {
    share_out_buckets(points, cell_size, most_buckets);
  }

  // A whole number of periods, so that buckets also repeat across a seam.
  for (int i = 0; i < 3; ++i) {
    axes_[i].cells -= axes_[i].cells % axes_[i].period;
    axes_[i].scale = i < space_->dimensions ? double(axes_[i].cells) / space_->size[i] : 0;
  }
}

void MovingGrid::build(const Points& points, double radius, const world::StopFlag& stop) {
  space_ = points.space;
  built_for_ = points.count;
  choose_axes(points, std::clamp(even_spacing(*space_, points.count / kAgentsACell), radius, 2 * radius));
  blocks_.assign(bucket_count(), {});
  spare_blocks_.clear();
  places_.assign(points.count, {});
  for (int32_t row = 0; row < points.count; ++row) {
    if (row % world::StopFlag::kStepsACheck == 0) stop.check();
    update(points, row);
  }
}

void MovingGrid::put(const Floats& position, int32_t row, const Place& place) {
  Block& block = blocks_[place.block];
  for (int axis = 0; axis < 3; ++axis) block.axes[axis][place.lane] = position[axis];
  block.rows[place.lane] = row;
  places_[row] = place;
}

void MovingGrid::move_block(int32_t from, int32_t to) {
  SKEIN_ASSERT(blocks_[from].used == kLanes);
  blocks_[to] = blocks_[from];
  for (const int32_t row : blocks_[to].rows) places_[row].block = to;
}

void MovingGrid::insert(const Floats& position, int32_t row, int32_t bucket) {
  if (blocks_[bucket].used == kLanes) {
    if (spare_blocks_.empty()) {
      spare_blocks_.push_back(int32_t(blocks_.size()));
      blocks_.emplace_back();
    }
    const int32_t spare = spare_blocks_.back();
    spare_blocks_.pop_back();
    move_block(bucket, spare);
    blocks_[bucket] = {};
    blocks_[bucket].next = spare;
  }
  const int32_t lane = blocks_[bucket].used;
  ++blocks_[bucket].used;
  put(position, row, {bucket, bucket, lane});
}

void MovingGrid::remove(Place place) {
  Block& first = blocks_[place.bucket];
  --first.used;
  const int last = first.used;
  put({first.axes[0][last], first.axes[1][last], first.axes[2][last]}, first.rows[last], place);
  first.axes[0][last] = NAN;
  if (last > 0 || first.next == kNone) return;
  spare_blocks_.push_back(first.next);
  move_block(first.next, place.bucket);
}

void MovingGrid::update(const Points& points, int32_t row) {
  const Point position = from_origin(*space_, points.at(row));
  if (std::isnan(position[0])) return;
  int32_t bucket = 0;
  for (int i = space_->dimensions - 1; i >= 0; --i) {
    const Axis& axis = axes_[i];
    const int64_t cell = std::min(int64_t(position[i] * axis.scale), axis.cells - 1);
    bucket = bucket * axis.period + axis.folded(cell);
  }

  if (size_t(row) >= places_.size()) places_.resize(row + 1);
  const Place old = places_[row];
  const Floats rounded{float(position[0]), float(position[1]), float(position[2])};
  if (old.bucket == bucket) {
    put(rounded, row, old);
    return;
  }
  if (old.bucket != kNone) remove(old);
  insert(rounded, row, bucket);
}

MovingGrid::Span MovingGrid::span(int along, double at, double radius) const {
  const Axis& axis = axes_[along];
  const double reach = padded(radius, space_->size[along]);
  const double low = (at - reach) * axis.scale;
  const double high = (at + reach) * axis.scale;
  if (!(high - low < axis.period)) return {0, axis.period};

  const bool wraps = space_->wraps[along];
  const auto cell = [&](double v) { return floor_of(wraps ? v : std::clamp(v, 0.0, double(axis.cells - 1))); };
  const int64_t first = cell(low);
  const int64_t count = std::min<int64_t>(cell(high) - first + 1, axis.period);
  int64_t first_inside = first < 0 ? first + axis.cells : first;
  if (first_inside >= axis.cells) first_inside %= axis.cells;  // The centre of a cell may lie past the seam.
  return {axis.folded(first_inside), int32_t(count)};
}

MovingGrid::Found MovingGrid::find(const Point& centre, double radius, std::vector<int32_t>& room) const {
  const Point at = from_origin(*space_, centre);
  const Sieve sieve(*space_, at, radius);
  const Span across = span(0, at[0], radius);
  const Span down = span(1, at[1], radius);
  const Span deep = space_->dimensions == 3 ? span(2, at[2], radius) : Span{};
  if (room.size() < places_.size()) room.resize(places_.size());

  // The bits of several blocks are read out together, which ends fewer loops at a time that nobody can predict.
  std::array<const Block*, 64 / kLanes> sifted;  // NOLINT(*-member-init): filled below
  uint64_t bits = 0;
  size_t waiting = 0;
  size_t blocks = 0;
  int32_t* found = room.data();
  const auto read_out = [&] {
    for (; bits != 0; bits &= bits - 1) {
      const unsigned bit = std::countr_zero(bits);
      *found = sifted[bit / kLanes]->rows[bit % kLanes];
      ++found;
    }
    blocks += waiting;
    waiting = 0;
  };

  int32_t z = deep.first;
  for (int32_t k = 0; k < deep.count; ++k) {
    int32_t y = down.first;
    for (int32_t j = 0; j < down.count; ++j) {
      const int32_t strip = (z * axes_[1].period + y) * axes_[0].period;
      int32_t x = across.first;
      for (int32_t i = 0; i < across.count; ++i) {
        for (int32_t block = strip + x; block != kNone; block = blocks_[block].next) {
          sifted[waiting] = &blocks_[block];
          bits |= uint64_t{sieve.inside(blocks_[block])} << (waiting * kLanes);
          ++waiting;
          if (waiting == sifted.size()) read_out();
        }
        x = axes_[0].after(x);
      }
      y = axes_[1].after(y);
    }
    z = axes_[2].after(z);
  }
  read_out();
  return {{room.data(), found}, blocks};
}

}  // namespace skein::space
