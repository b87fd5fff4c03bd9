#include "space/sieve.h"

#include <immintrin.h>

#include <algorithm>
#include <cmath>

namespace skein::space {
namespace {

#define SKEIN_AVX2 __attribute__((target("avx2,bmi2,popcnt")))

// For each set of four bits, the places of those that are set.
alignas(32) constexpr auto kSetPlaces = [] {
  std::array<std::array<double, 4>, 16> places{};
  for (int bits = 0; bits < 16; ++bits)
    for (int place = 0, count = 0; place < 4; ++place)
      if ((bits >> place & 1) != 0) places[bits][count++] = place;
  return places;
}();

// Rounding keeps order, and these are the steps that measure an offset, so a gap is never longer than any asker's
// offset and needs no margin.
template <bool kSeam>
SKEIN_AVX2 inline __m256d squared_gap(__m256d at, __m256d low, __m256d high, __m256d around) {
  __m256d gap = at - _mm256_min_pd(_mm256_max_pd(at, low), high);
  if constexpr (kSeam) gap = _mm256_min_pd(_mm256_max_pd(gap, -gap), around - _mm256_max_pd(at - low, high - at));
  return gap * gap;
}

template <int kDimensions, bool kInOrder, bool kSeam>
SKEIN_AVX2 double* sift_by_fours(const Points& points, const int32_t* rows, std::span<const Run> runs,
                                 const Askers& askers, double* out) {
  struct {
    const double* values;
    __m256d low, high, around;
  } axes[kDimensions];
#pragma GCC unroll 3
  for (int i = 0; i < kDimensions; ++i)
    axes[i] = {points.axes[i], _mm256_set1_pd(askers.box.low[i]), _mm256_set1_pd(askers.box.high[i]),
               _mm256_set1_pd(points.space->wraps[i] ? points.space->size[i] : HUGE_VAL)};
  const __m256d limit = _mm256_set1_pd(askers.radius * askers.radius);
  for (const auto [begin, end] : runs) {
    if constexpr (kInOrder) {
#pragma GCC unroll 3
      for (int i = 0; i < kDimensions; ++i) __builtin_prefetch(axes[i].values + end + kLookAhead);
    }
    __m256d first = _mm256_set1_pd(begin);
    for (int64_t at = begin; at < end; at += 4, first += 4) {
      std::array<int32_t, 4> four{};
      if constexpr (!kInOrder) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) four[i] = rows[std::min<int64_t>(at + i, end - 1)];
      }
      __m256d distance2{};
#pragma GCC unroll 3
      for (int i = 0; i < kDimensions; ++i) {
        const auto& [values, low, high, around] = axes[i];
        const __m256d place = kInOrder ? _mm256_loadu_pd(values + at)  // A column has a margin.
                                       : __m256d{values[four[0]], values[four[1]], values[four[2]], values[four[3]]};
        const __m256d square = squared_gap<kSeam>(place, low, high, around);
        distance2 = i == 0 ? square : distance2 + square;
      }
      const unsigned near =
          _bzhi_u32(_mm256_movemask_pd(_mm256_cmp_pd(distance2, limit, _CMP_NGT_UQ)), std::min<int64_t>(end - at, 4));
      if constexpr (kInOrder) {
        _mm256_storeu_pd(out, first + _mm256_load_pd(kSetPlaces[near].data()));
        out += _mm_popcnt_u32(near);
      } else {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) *out = four[i], out += near >> i & 1;
      }
    }
  }
  return out;
}

double* let_all_through(const int32_t* rows, std::span<const Run> runs, double* out) {
  for (const auto [begin, end] : runs)
    for (int32_t at = begin; at < end; ++at) *out++ = rows != nullptr ? rows[at] : at;
  return out;
}

template <int kDimensions>
constexpr auto sieve_for(bool in_order, bool seam) {
  return in_order ? (seam ? sift_by_fours<kDimensions, true, true> : sift_by_fours<kDimensions, true, false>)
                  : (seam ? sift_by_fours<kDimensions, false, true> : sift_by_fours<kDimensions, false, false>);
}

}  // namespace

double* sift(const Points& points, const int32_t* rows, std::span<const Run> runs, const Askers& askers, double* out) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return let_all_through(rows, runs, out);
  const auto sieve = points.space->dimensions == 3 ? sieve_for<3>(rows == nullptr, askers.seam)
                                                   : sieve_for<2>(rows == nullptr, askers.seam);
  return sieve(points, rows, runs, askers, out);
}

}  // namespace skein::space
