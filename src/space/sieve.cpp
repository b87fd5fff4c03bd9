#include "space/sieve.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/simd.h"

namespace skein::space {
namespace {

namespace simd = platform::simd;
using platform::Doubles4;

// For each set of four bits, the places of those that are set.
alignas(32) constexpr auto kSetPlaces = [] {
  std::array<std::array<double, 4>, 16> places{};
  for (int bits = 0; bits < 16; ++bits) {
    int count = 0;
    for (int place = 0; place < 4; ++place) {
      if ((bits >> place & 1) == 0) continue;
      places[bits][count] = place;
      ++count;
    }
  }
  return places;
}();

// One axis of the askers' box, in every lane.
struct Axis {
  const double* values;
  Doubles4 low;
  Doubles4 high;
  Doubles4 around;  // The size of the space if it wraps, or else infinity.
};

// How far `at` is from the box along one axis, the shorter way round. Rounding keeps order, and these are the steps
// that measure an offset, so a gap is never longer than any asker's offset and needs no margin.
template <bool kSeam>
SKEIN_WIDE inline Doubles4 squared_gap(Doubles4 at, const Axis& axis) {
  const Doubles4 nearest = simd::lesser(simd::greater(at, axis.low), axis.high);
  Doubles4 gap = at - nearest;
  if constexpr (kSeam) {
    const Doubles4 straight = simd::greater(gap, -gap);
    const Doubles4 to_far_side = simd::greater(at - axis.low, axis.high - at);
    gap = simd::lesser(straight, axis.around - to_far_side);
  }
  return gap * gap;
}

// Measures four rows at a time, and has no branch on which are near. Lanes past the end of a run are masked off: in
// order they read on into the column, which has a margin, and otherwise they repeat the last row.
template <int kDimensions, bool kInOrder, bool kSeam>
SKEIN_WIDE double* sift_by_fours(const Points& points, const int32_t* rows, std::span<const Run> runs,
                                 const Askers& askers, double* out) {
  Axis axes[kDimensions];
#pragma GCC unroll 3
  for (int i = 0; i < kDimensions; ++i) {
    const double around = points.space->wraps[i] ? points.space->size[i] : HUGE_VAL;
    axes[i] = {points.axes[i], simd::doubles4(askers.box.low[i]), simd::doubles4(askers.box.high[i]),
               simd::doubles4(around)};
  }
  constexpr double kJustAboveOne = 1 + 0x1p-52;  // Reaches `squared_limit`, with no root to wait for.
  const Doubles4 limit = simd::doubles4(askers.radius * askers.radius * kJustAboveOne);

  for (const auto [begin, end] : runs) {
    if constexpr (kInOrder) {
#pragma GCC unroll 3
      for (int i = 0; i < kDimensions; ++i) __builtin_prefetch(axes[i].values + end + kLookAhead);
    }
    Doubles4 first_row = simd::doubles4(begin);
    for (int64_t at = begin; at < end; at += 4) {
      std::array<int32_t, 4> four{};
      if constexpr (!kInOrder) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) four[i] = rows[std::min<int64_t>(at + i, end - 1)];
      }

      Doubles4 distance2{};
#pragma GCC unroll 3
      for (int i = 0; i < kDimensions; ++i) {
        const double* values = axes[i].values;
        const Doubles4 place = kInOrder ? simd::load4(values + at)
                                        : Doubles4{values[four[0]], values[four[1]], values[four[2]], values[four[3]]};
        const Doubles4 square = squared_gap<kSeam>(place, axes[i]);
        distance2 = i == 0 ? square : distance2 + square;
      }
      const unsigned near = simd::low_bits(simd::lanes_not_above(distance2, limit), std::min<int64_t>(end - at, 4));

      if constexpr (kInOrder) {
        simd::store4(out, first_row + simd::load4(kSetPlaces[near].data()));
        out += std::popcount(near);
        first_row += 4;
      } else {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          *out = four[i];
          out += near >> i & 1;
        }
      }
    }
  }
  return out;
}

template <int kDimensions>
constexpr auto sieve_for(bool in_order, bool seam) {
  if (in_order) return seam ? sift_by_fours<kDimensions, true, true> : sift_by_fours<kDimensions, true, false>;
  return seam ? sift_by_fours<kDimensions, false, true> : sift_by_fours<kDimensions, false, false>;
}

}  // namespace

double* let_all_through(const int32_t* rows, std::span<const Run> runs, double* out) {
  for (const auto [begin, end] : runs) {
    for (int32_t at = begin; at < end; ++at) {
      *out = rows != nullptr ? rows[at] : at;
      ++out;
    }
  }
  return out;
}

double* sift(const Points& points, const int32_t* rows, std::span<const Run> runs, const Askers& askers, double* out) {
  if (!platform::has_wide_vectors()) return let_all_through(rows, runs, out);
  const auto sieve = points.space->dimensions == 3 ? sieve_for<3>(rows == nullptr, askers.seam)
                                                   : sieve_for<2>(rows == nullptr, askers.seam);
  return sieve(points, rows, runs, askers, out);
}

}  // namespace skein::space
