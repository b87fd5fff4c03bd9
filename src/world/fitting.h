#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "world/kind.h"

// How a number becomes what a column holds, just as lua/skein/private/world/fitting.lua has it. Each struct is one type
// of element. `value_of` reads a raw one, `fits` says whether a number can be stored, and `raw_of` gives the raw form
// of one that can. None of them needs a branch, so loops over them become vector code.
namespace skein::world::fitting {

template <class T>
struct Plain {
  using Raw = T;
  [[nodiscard]] static double value_of(T raw) { return double(raw); }
};

struct Double : Plain<double> {
  [[nodiscard]] static bool fits(double /*value*/) { return true; }
  [[nodiscard]] static double raw_of(double value) { return value; }
};

struct Float : Plain<float> {
  [[nodiscard]] static bool fits(double value) { return std::isinf(float(value)) == std::isinf(value); }
  [[nodiscard]] static float raw_of(double value) { return float(value); }
};

template <class T>
struct Whole : Plain<T> {
  double least = std::numeric_limits<T>::min();
  double most = std::numeric_limits<T>::max();

  [[nodiscard]] bool fits(double value) const { return double(raw_of(value)) == value; }
  [[nodiscard]] T raw_of(double value) const {
    return T(std::min(std::max(least, value), most));  // In this order a NaN becomes the least.
  }
};

struct FixedPoint {
  using Raw = int32_t;
  [[nodiscard]] static double value_of(int32_t raw) { return raw / kFixedPointOne; }
  [[nodiscard]] static bool fits(double value) { return Whole<int32_t>().fits(scaled(value)); }
  [[nodiscard]] static int32_t raw_of(double value) { return Whole<int32_t>().raw_of(scaled(value)); }

 private:
  [[nodiscard]] static double scaled(double value) { return std::floor(value * kFixedPointOne + 0.5); }
};

/// It is brought into its space, by the steps of `inside` in lua/skein/private/values/space.lua.
class Coordinate : public Plain<double> {
 public:
  Coordinate(const protocol::SpaceInfo& space, int axis)
      : origin_(space.origin[axis]),
        size_(space.size[axis]),
        stop_(origin_ + size_),
        wraps_(space.wraps[axis]),
        past_the_end_(wraps_ ? origin_ : std::min(origin_ + std::nextafter(size_, 0), std::nextafter(stop_, origin_))) {
  }

  [[nodiscard]] bool fits(double value) const { return !std::isnan(wraps_ ? value - value : value); }
  [[nodiscard]] double raw_of(double value) const {
    const bool is_inside = value >= origin_ && value < stop_;
    if (wraps_ && !is_inside) {
      const double along = value - origin_;
      value = origin_ + (along - std::floor(along / size_) * size_);
    }
    if (value < origin_) return origin_;
    if (value >= stop_) return past_the_end_;
    return value + 0.0;  // Makes -0 into 0.
  }

 private:
  double origin_;
  double size_;
  double stop_;
  bool wraps_;
  double past_the_end_;  ///< What becomes of a number that is still too great.
};

}  // namespace skein::world::fitting
