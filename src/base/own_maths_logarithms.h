// log, log2, log10 and pow. Each writes x as 2^k m, and takes for c whichever of 1 and kUpperCentre is nearer to m.
// Then ln x = k ln 2 + ln c + 2 atanh s, where s = (m - c) / (m + c) is below 0.0865.
#pragma once

#include "base/own_maths_exponentials.h"

namespace skein::own_maths {

template <class T>
struct Factors {
  T octaves;      ///< k.
  T upper;        ///< 1 if c is kUpperCentre, and otherwise 0.
  Pair<T> ratio;  ///< s, with a high part of kThirdBits.

  /// The logarithm of 2^k c, given those of 2 and of kUpperCentre. Its high part is exact.
  [[nodiscard]] SKEIN_INLINED Pair<T> coarse_log(Split of_two, Split of_centre) const {
    return {octaves * of_two.high + upper * of_centre.high, octaves * of_two.low + upper * of_centre.low};
  }
};

/// Those of x 2^-lift, for a positive and normal x.
template <class T>
SKEIN_INLINED Factors<T> factors_of(T x, T lift) {
  // The bits of a double rise almost as its logarithm does. These move m = 0.841 to the start of an octave.
  constexpr uint64_t kLeastM = __builtin_bit_cast(uint64_t, 0.841);
  constexpr uint64_t kShift = __builtin_bit_cast(uint64_t, 1.0) - kLeastM;
  constexpr double kBetweenCentres = 1.189;
  const Bits<T> shifted = bits_of(x) + kShift;
  const T m = from_bits<T>((shifted & kFractionMask) + kLeastM);
  const T biased = from_bits<T>((shifted >> kFractionBits) | bits_of(kRounder));

  const T upper = one_if<T>(m > kBetweenCentres);
  const T centre = 1.0 + upper * (kUpperCentre - 1);
  const T inverse = 1.0 / (m + centre);
  const T high = head<kThirdBits>((m - centre) * inverse);
  const T m_head = head<kHalfBits>(m);
  const T remainder = ((m - centre) - high * (m_head + centre)) - high * (m - m_head);
  return {(biased - (kRounder + kExponentBias)) - lift, upper, {high, remainder * inverse}};
}

/// The same for an x that may be subnormal.
template <class T>
SKEIN_INLINED Factors<T> factors_of_any(T x) {
  constexpr double kLift = 54;
  constexpr double kLifted = 0x1p54;
  const auto is_tiny = x < kLeastNormal;
  return factors_of(is_tiny ? x * kLifted : x, is_tiny ? all<T>(kLift) : T{});
}

template <class T>
SKEIN_INLINED auto is_positive_and_normal(T x) {
  return (x >= kLeastNormal) & (x < kInfinity);
}

enum class Base : uint8_t { e, two, ten };

template <Base kBase, class T>
SKEIN_INLINED T logarithm_from(Factors<T> factors) {
  const T s = rounded(factors.ratio);
  const T square = s * s;
  const T high = factors.ratio.high;
  const T low = factors.ratio.low + (s * square) * polynomial(square, kAtanh);
  if constexpr (kBase == Base::e) {
    const Pair<T> coarse = factors.coarse_log(kLnOfTwo, kLnOfCentre);
    const Pair<T> large = exact_sum(coarse.high, high + high);
    return large.high + ((large.low + coarse.low) + (low + low));
  } else {
    constexpr Split kOfE = kBase == Base::two ? kLog2OfE : kLog10OfE;
    const Pair<T> coarse = kBase == Base::two ? factors.coarse_log(kLog2OfTwo, kLog2OfCentre)
                                              : factors.coarse_log(kLog10OfTwo, kLog10OfCentre);
    const Pair<T> large = exact_sum(coarse.high, high * (2 * kOfE.high));
    return large.high + (((large.low + coarse.low) + high * (2 * kOfE.low)) + low * (2 * kOfE.nearest));
  }
}

template <Base kBase, class T>
SKEIN_SELDOM T unusual_logarithm(T x) {
  T result = logarithm_from<kBase>(factors_of_any(x));
  result = x < kInfinity ? result : x;
  result = x == 0.0 ? all<T>(-kInfinity) : result;
  return x >= 0.0 ? result : all<T>(kNan);
}

template <Base kBase, class T>
SKEIN_INLINED T logarithm(T x) {
  if (!every(is_positive_and_normal(x))) return unusual_logarithm<kBase>(x);
  return logarithm_from<kBase>(factors_of(x, T{}));
}

template <class T>
T log(T x) {
  return logarithm<Base::e>(x);
}

template <class T>
T log2(T x) {
  return logarithm<Base::two>(x);
}

template <class T>
T log10(T x) {
  return logarithm<Base::ten>(x);
}

/// A power beyond this takes every number but 1 out of range.
inline constexpr double kFarthestPower = 0x1p64;

/// e^(y ln x). The exponent may reach 745, and its error becomes the result's, so ln x is taken to some 66 bits.
template <class T>
SKEIN_INLINED T power_from(Factors<T> factors, T y) {
  const Pair<T> coarse = factors.coarse_log(kLnOfTwo, kLnOfCentre);
  const Pair<T> half = odd_series(factors.ratio, kFineAtanhCubic, kFineAtanh);
  const Pair<T> large = exact_sum(coarse.high, half.high + half.high);
  const Pair<T> ln = exact_sum(large.high, (large.low + coarse.low) + (half.low + half.low));
  return fine_exp(product(y, ln));
}

/// For x >= 0.
template <class T>
SKEIN_INLINED auto is_whole(T x) {
  constexpr double kAllWhole = 0x1p52;
  const T small = at_most(x, kAllWhole);
  return (small + kAllWhole) - kAllWhole == small;
}

template <class T>
SKEIN_SELDOM T unusual_power(T x, T y) {
  const T size = magnitude(x);
  T result = power_from(factors_of_any(size), at_least(at_most(y, kFarthestPower), -kFarthestPower));
  result = size == 0.0 ? (y < 0.0 ? all<T>(kInfinity) : T{}) : result;
  result = size == kInfinity ? (y < 0.0 ? T{} : all<T>(kInfinity)) : result;

  // A negative number has only whole powers, of which the odd are negative.
  const T count = magnitude(y);
  const T if_whole = is_whole(0.5 * count) ? result : flipped(result, sign_of(x));
  const T if_broken = ((x < 0.0) & (x > -kInfinity)) ? all<T>(kNan) : result;
  result = is_whole(count) ? if_whole : if_broken;

  result = ((size >= 0.0) & (count >= 0.0)) ? result : all<T>(kNan);
  return ((x == 1.0) | (y == 0.0)) ? all<T>(1) : result;
}

template <class T>
T pow(T x, T y) {
  if (!every(is_positive_and_normal(x) & (magnitude(y) < kFarthestPower))) return unusual_power(x, y);
  return power_from(factors_of(x, T{}), y);
}

}  // namespace skein::own_maths
