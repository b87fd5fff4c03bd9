// Polynomials, and arithmetic that is finer than a double's.
//
// With no fused multiply-add, a product is exact only if its factors are short. So a number is cut into a short head,
// with which the large terms of a formula are exact, and a rest, whose terms are too small for their errors to matter.
#pragma once

#include "base/own_maths_lanes.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): a GPU has no C++ library
namespace skein::own_maths {

/// The number `high + low`, of which `low` is much the smaller part.
template <class T>
struct Pair {
  T high;
  T low;
};

inline constexpr int kHalfBits = 26;   ///< The product of two such heads is exact.
inline constexpr int kThirdBits = 17;  ///< So is that of three of these.

/// The leading bits of a number.
template <int kBits, class T>
SKEIN_INLINED T head(T x) {
  return from_bits<T>(bits_of(x) & (~uint64_t{0} << (kFractionBits + 1 - kBits)));
}

/// The same number, with a short high part.
template <int kBits, class T>
SKEIN_INLINED Pair<T> cut(Pair<T> x) {
  const T high = head<kBits>(x.high);
  return {high, (x.high - high) + x.low};
}

/// A sum and its rounding error. `a` must be a multiple of the last place of `b`, as it is if it is the larger.
template <class T>
SKEIN_INLINED Pair<T> exact_sum(T a, T b) {
  const T sum = a + b;
  return {sum, (a - sum) + b};
}

template <class T>
SKEIN_INLINED T rounded(Pair<T> x) {
  return x.high + x.low;
}

/// Good to some 75 bits, if `b.low` is within a few last places of `b.high`.
template <class T>
SKEIN_INLINED Pair<T> product(T a, Pair<T> b) {
  const T a_head = head<kHalfBits>(a);
  const Pair<T> parts = cut<kHalfBits>(b);
  return {a_head * parts.high, (a - a_head) * parts.high + a * parts.low};
}

/// Good to some 66 bits, with a high part of kThirdBits. Each low part must be below 2^-16 of its high one.
template <class T>
SKEIN_INLINED Pair<T> quotient(Pair<T> above, Pair<T> below) {
  const T inverse = 1.0 / rounded(below);
  const T high = head<kThirdBits>(above.high * inverse);
  const Pair<T> parts = cut<kHalfBits>(below);
  const T remainder = (above.high - high * parts.high) + (above.low - high * parts.low);
  return {high, remainder * inverse};
}

/// `kCount` terms by Estrin's scheme, whose halves do not wait for each other: lower(x) + x^half upper(x).
template <int kCount, class T>
SKEIN_INLINED T terms(T x, const double* coefficients) {
  if constexpr (kCount == 1) {
    return all<T>(coefficients[0]);
  } else {
    constexpr int kHalf = kCount > 8 ? 8 : kCount > 4 ? 4 : kCount > 2 ? 2 : 1;
    T power = x;
    if constexpr (kHalf >= 2) power *= power;
    if constexpr (kHalf >= 4) power *= power;
    if constexpr (kHalf >= 8) power *= power;
    return terms<kHalf>(x, coefficients) + power * terms<kCount - kHalf>(x, coefficients + kHalf);
  }
}

/// The lowest term is added last, so that there is only one rounding of its size.
template <class T, int kCount>
SKEIN_INLINED T polynomial(T x, const double (&coefficients)[kCount]) {
  return coefficients[0] + x * terms<kCount - 1>(x, coefficients + 1);
}

/// x + cubic x^3 + x^3 P(x^2), with next to no error in the first two terms.
/// `x.high` must have kThirdBits, and `cubic` kHalfBits.
template <class T, int kCount>
SKEIN_INLINED Pair<T> odd_series(Pair<T> x, double cubic, const double (&coefficients)[kCount]) {
  const T whole = rounded(x);
  const T square = whole * whole;

  // With h for the head, x^3 - h^3 = (x - h) (x^2 + x h + h^2).
  const T head_square = x.high * x.high;
  const T cube_rest = x.low * (square + (whole * x.high + head_square));
  const Pair<T> cube = cut<kHalfBits>(Pair<T>{head_square * x.high, cube_rest});

  const Pair<T> large = exact_sum(x.high, cubic * cube.high);
  const T small = (large.low + cubic * cube.low) + (whole * square) * polynomial(square, coefficients);
  return {large.high, x.low + small};
}

}  // namespace skein::own_maths
// NOLINTEND(modernize-avoid-c-arrays)
