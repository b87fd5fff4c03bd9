#include "space/moving_grid.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/maths.h"
#include "base/random.h"

namespace skein::space {
namespace {

// A size of infinity stands for an axis that does not wrap.
template <int kDimensions>
SKEIN_VECTORISED void mark_within(uint8_t* __restrict marks, std::array<const double*, 3> axes, size_t count, Point at,
                                  Point sizes, double limit) {
  for (size_t i = 0; i < count; ++i) {
    double distance2 = 0;
    for (int axis = 0; axis < kDimensions; ++axis) {
      const double straight = std::abs(axes[axis][i] - at[axis]), round = sizes[axis] - straight;
      const double shorter = round < straight ? round : straight;
      distance2 = axis == 0 ? shorter * shorter : distance2 + shorter * shorter;
    }
    marks[i] = distance2 <= limit ? 0xFF : 0;
  }
}

}  // namespace

void scan_all(const Points& points, const Point& at, double radius, std::vector<int32_t>& out) {
  constexpr int32_t kTogether = 512, kWord = 64;
  Point sizes{};
  for (int axis = 0; axis < 3; ++axis) sizes[axis] = points.space->wraps[axis] ? points.space->size[axis] : HUGE_VAL;
  alignas(kWord) std::array<uint8_t, kTogether> marks;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  for (int32_t first = 0; first < points.count; first += kTogether) {
    const int32_t count = std::min(kTogether, points.count - first);
    const std::array axes{points.axes[0] + first, points.axes[1] + first,
                          points.axes[points.space->dimensions - 1] + first};
    if (points.space->dimensions == 2)
      mark_within<2>(marks.data(), axes, count, at, sizes, radius * radius);
    else
      mark_within<3>(marks.data(), axes, count, at, sizes, radius * radius);
    for (int32_t word = 0; word < count; word += kWord) {
      uint64_t bits = 0;
      for (int part = 0; part < kWord; part += 16)
        bits |= uint64_t(_mm_movemask_epi8(*reinterpret_cast<const __m128i*>(&marks[word + part]))) << part;
      if (count - word < kWord) bits &= (uint64_t{1} << (count - word)) - 1;
      for (; bits != 0; bits &= bits - 1) out.push_back(first + word + std::countr_zero(bits));
    }
  }
}

int32_t MovingGrid::bucket(const std::array<int64_t, 3>& cell) const {
  // Cells side by side stay side by side in memory.
  return int32_t((cell[0] + mix(cell[1] + cell[2] * kGoldenGamma)) & mask_);
}

void MovingGrid::build(const Points& points, double cell_size) {
  for (int axis = 0; axis < 3; ++axis) {
    cells_[axis] =
        axis < points.space->dimensions ? int64_t(std::clamp(points.space->size[axis] / cell_size, 1.0, 0x1p44)) : 1;
    scale_[axis] = double(cells_[axis]) / points.space->size[axis];
  }
  mask_ = std::bit_ceil(uint32_t(2 * points.count + 64)) - 1;
  buckets_.reset(size_t(mask_) + 1, points.count);
  for (int32_t row = 0; row < points.count; ++row) update(points, row);
}

void MovingGrid::update(const Points& points, int32_t row) {
  if (std::isnan(points.axes[0][row])) return;
  std::array<int64_t, 3> cell{};
  for (int axis = 0; axis < points.space->dimensions; ++axis)
    cell[axis] = std::min(int64_t(points.axes[axis][row] * scale_[axis]), cells_[axis] - 1);
  buckets_.move(row, bucket(cell));
}

void MovingGrid::candidates(const Points& points, const Point& at, double radius, std::vector<int32_t>& out) const {
  std::array<int64_t, 3> low{}, high{};
  for (int axis = 0; axis < points.space->dimensions; ++axis) {
    const double reach = padded(radius, points.space->size[axis]), last = double(cells_[axis] - 1);
    const auto cell = [&](double v) {
      return int64_t(
          std::floor(points.space->wraps[axis] ? v * scale_[axis] : std::clamp(v * scale_[axis], 0.0, last)));
    };
    low[axis] = cell(at[axis] - reach);
    high[axis] = std::min(cell(at[axis] + reach), low[axis] + cells_[axis] - 1);
  }
  const auto wrapped = [&](int64_t cell, int axis) {
    return uint64_t(cell) < uint64_t(cells_[axis]) ? cell : (cell % cells_[axis] + cells_[axis]) % cells_[axis];
  };
  for (int64_t z = low[2]; z <= high[2]; ++z)
    for (int64_t y = low[1]; y <= high[1]; ++y)
      for (int64_t x = low[0]; x <= high[0]; ++x)
        buckets_.for_each(bucket({wrapped(x, 0), wrapped(y, 1), wrapped(z, 2)}),
                          [&](int32_t row) { out.push_back(row); });
}

}  // namespace skein::space
