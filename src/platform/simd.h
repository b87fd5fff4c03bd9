#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstring>

/// Marks a function that works on Doubles4. It may be called only where `platform::has_wide_vectors()`.
#ifdef __x86_64__
#define SKEIN_WIDE __attribute__((target("avx2,bmi2,popcnt")))
#else
#define SKEIN_WIDE
#endif

/// Short vectors. The compiler gives them arithmetic and indexing on any processor, and `simd::` gives the rest.
namespace skein::platform {

using Floats4 = float __attribute__((vector_size(16)));
using Doubles2 = double __attribute__((vector_size(16)));
using Doubles4 = double __attribute__((vector_size(32)));

[[nodiscard]] inline bool has_wide_vectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}

/// The forms for any processor. They say what each operation means, to the bit.
namespace portable {

inline Floats4 floats4(float value) { return Floats4{value, value, value, value}; }
SKEIN_WIDE inline Doubles4 doubles4(double value) { return Doubles4{value, value, value, value}; }

/// Loads and stores need no alignment.
inline Floats4 load4(const float* from) { return Floats4{from[0], from[1], from[2], from[3]}; }
inline Doubles2 load2(const double* from) { return Doubles2{from[0], from[1]}; }
SKEIN_WIDE inline Doubles4 load4(const double* from) { return Doubles4{from[0], from[1], from[2], from[3]}; }
SKEIN_WIDE inline void store4(double* to, Doubles4 values) { std::memcpy(to, &values, sizeof values); }

/// Where the two are equal, or either is NaN, these give `b`.
inline Floats4 lesser(Floats4 a, Floats4 b) { return a < b ? a : b; }
inline Doubles2 lesser(Doubles2 a, Doubles2 b) { return a < b ? a : b; }
inline Doubles2 greater(Doubles2 a, Doubles2 b) { return a > b ? a : b; }
SKEIN_WIDE inline Doubles4 lesser(Doubles4 a, Doubles4 b) { return a < b ? a : b; }
SKEIN_WIDE inline Doubles4 greater(Doubles4 a, Doubles4 b) { return a > b ? a : b; }

inline Floats4 magnitude(Floats4 values) {
  for (int lane = 0; lane < 4; ++lane) values[lane] = __builtin_fabsf(values[lane]);
  return values;
}

/// A bit for each lane in which `a <= b`. A NaN gives none.
inline unsigned lanes_at_most(Floats4 a, Floats4 b) {
  unsigned bits = 0;
  for (int lane = 0; lane < 4; ++lane) bits |= unsigned(a[lane] <= b[lane]) << lane;
  return bits;
}

/// A bit for each lane in which `a > b` is false. A NaN gives one.
SKEIN_WIDE inline unsigned lanes_not_above(Doubles4 a, Doubles4 b) {
  unsigned bits = 0;
  for (int lane = 0; lane < 4; ++lane) bits |= unsigned(!(a[lane] > b[lane])) << lane;
  return bits;
}

/// The lowest `count` of `bits`. The count is below 32.
SKEIN_WIDE inline unsigned low_bits(unsigned bits, unsigned count) { return bits & ((1U << count) - 1); }

}  // namespace portable

#ifdef __x86_64__
namespace x86 {

inline Floats4 floats4(float value) { return _mm_set1_ps(value); }
SKEIN_WIDE inline Doubles4 doubles4(double value) { return _mm256_set1_pd(value); }

inline Floats4 load4(const float* from) { return _mm_loadu_ps(from); }
inline Doubles2 load2(const double* from) { return _mm_loadu_pd(from); }
SKEIN_WIDE inline Doubles4 load4(const double* from) { return _mm256_loadu_pd(from); }
SKEIN_WIDE inline void store4(double* to, Doubles4 values) { _mm256_storeu_pd(to, values); }

inline Floats4 lesser(Floats4 a, Floats4 b) { return _mm_min_ps(a, b); }
inline Doubles2 lesser(Doubles2 a, Doubles2 b) { return _mm_min_pd(a, b); }
inline Doubles2 greater(Doubles2 a, Doubles2 b) { return _mm_max_pd(a, b); }
SKEIN_WIDE inline Doubles4 lesser(Doubles4 a, Doubles4 b) { return _mm256_min_pd(a, b); }
SKEIN_WIDE inline Doubles4 greater(Doubles4 a, Doubles4 b) { return _mm256_max_pd(a, b); }

inline Floats4 magnitude(Floats4 values) { return _mm_andnot_ps(_mm_set1_ps(-0.0F), values); }

inline unsigned lanes_at_most(Floats4 a, Floats4 b) { return _mm_movemask_ps(_mm_cmple_ps(a, b)); }
SKEIN_WIDE inline unsigned lanes_not_above(Doubles4 a, Doubles4 b) {
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_NGT_UQ));
}

SKEIN_WIDE inline unsigned low_bits(unsigned bits, unsigned count) { return _bzhi_u32(bits, count); }

}  // namespace x86
namespace simd = x86;
#else
namespace simd = portable;
#endif

}  // namespace skein::platform
