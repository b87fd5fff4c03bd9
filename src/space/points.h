#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "protocol/schema.h"

namespace skein::space {

using Point = std::array<double, 3>;

struct Box {
  Point low;
  Point high;
};

/// What a search needs to know of a space.
struct Extent {
  int dimensions = 2;
  Point size{};
  std::array<bool, 3> wraps{};
  Point origin{};
};

/// The positions of one kind's agents, by row. In two dimensions the third axis is null.
struct Points {
  const protocol::SpaceInfo* space;
  std::array<const double*, 3> axes;
  const double* ids;
  int32_t count;

  [[nodiscard]] Point at(int32_t row) const {
    return {axes[0][row], axes[1][row], space->dimensions == 3 ? axes[2][row] : 0};
  }
};

/// `to - from` along one axis, then plus or minus the size where that is shorter.
template <class Space>
double offset_along(const Space& space, int axis, double from, double to) {
  const double offset = to - from;
  const double size = space.size[axis];
  if (!space.wraps[axis]) return offset;
  if (offset > size / 2) return offset - size;
  if (offset < -size / 2) return offset + size;
  return offset;
}

/// The greatest squared distance whose root is no more than `radius`, so that an agent is within a radius just when
/// `space:distance` says so. That is the radius squared or the very next number, to which the division steps.
/// It is exact wherever the square neither overflows nor underflows. queries/rim.lua takes the same steps.
inline double squared_limit(double radius) {
  constexpr double kJustBelowOne = 1 - 0x1p-53;
  const double square = radius * radius;
  const double next_up = square / kJustBelowOne;
  return std::sqrt(next_up) <= radius ? next_up : square;
}

/// A little more than `radius`, so that rounding never hides a neighbour in a space of this size.
inline double padded(double radius, double size) {
  constexpr double kDistanceError = 1e-12;
  constexpr double kPositionError = 4e-15;  // Some tens of roundings of the largest coordinate.
  return radius * (1 + kDistanceError) + size * kPositionError;
}

/// std::floor is a call on the oldest processors.
inline int64_t floor_of(double value) {
  const auto whole = int64_t(value);
  return whole - (value < double(whole) ? 1 : 0);
}

/// How far apart `count` agents stand when they fill the space evenly.
[[nodiscard]] double even_spacing(const protocol::SpaceInfo& space, double count);

}  // namespace skein::space
