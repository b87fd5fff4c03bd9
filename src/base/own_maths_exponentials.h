// exp, sinh, cosh and tanh. Each writes x as k ln 2 + r, with k whole and |r| <= ln 2 / 2, so that e^x = 2^k e^r.
#pragma once

#include "base/own_maths_constants.h"
#include "base/own_maths_series.h"

namespace skein::own_maths {

/// Beyond this e^x is zero or infinite, and within it 2^k is the product of two doubles.
inline constexpr double kFarthestExponent = 1400;

template <class T>
struct Octaves {
  Bits<T> count;  ///< Its low bits are those of k.
  Pair<T> rest;   ///< r, whose low part is below 2^-32.
};

template <class T>
SKEIN_INLINED Octaves<T> in_octaves(T x) {
  const T biased = x * kLog2OfE.nearest + kRounder;
  const T count = biased - kRounder;
  return {bits_of(biased), {x - count * kLnOfTwo.high, count * -kLnOfTwo.low}};
}

/// x 2^k. Only the second step can round, or overflow.
template <class T>
SKEIN_INLINED T scaled(T x, Bits<T> count) {
  const Bits<T> both = count + 2 * uint64_t{kExponentBias};
  const Bits<T> half = both >> 1;
  return x * from_bits<T>(half << kFractionBits) * from_bits<T>((both - half) << kFractionBits);
}

/// e^x, given a `result` that means nothing if x is beyond kFarthestExponent.
template <class T>
SKEIN_INLINED T within_range(T x, T result) {
  const T beyond = x > 0.0 ? all<T>(kInfinity) : T{};
  return magnitude(x) > kFarthestExponent ? beyond : result;
}

template <class T>
SKEIN_INLINED T exp_of_rest(Pair<T> r) {
  constexpr int kExpTerms = sizeof kExp / sizeof kExp[0];  // `polynomial` would be slower, and there is room for error.
  const T whole = rounded(r);
  const Pair<T> line = exact_sum(all<T>(1), r.high);
  return line.high + ((line.low + r.low) + (whole * whole) * terms<kExpTerms>(whole, kExp));
}

template <class T>
SKEIN_SELDOM T far_exp(T x) {
  const Octaves<T> octaves = in_octaves(x);
  return finished(within_range(x, scaled(exp_of_rest(octaves.rest), octaves.count)));
}

template <class T>
T exp(T x) {
  constexpr double kNearExponent = 708;  // Within this the result is normal, so k can be added to its exponent.
  if (!every(magnitude(x) < kNearExponent)) return far_exp(x);
  const Octaves<T> octaves = in_octaves(x);
  return from_bits<T>(bits_of(exp_of_rest(octaves.rest)) + (octaves.count << kFractionBits));
}

/// cosh r and sinh r, to some 59 bits. The high parts are multiples of 2^-51, so their sum and difference are exact.
template <class T>
struct Halves {
  Pair<T> even;
  Pair<T> odd;
};

template <class T>
SKEIN_INLINED Halves<T> halves_of_exp(Pair<T> r) {
  constexpr double kGridRounder = kRounder * 0x1p-25;
  const T whole = rounded(r);
  const T square = whole * whole;
  const T coarse = (whole + kGridRounder) - kGridRounder;
  const T fine = (r.high - coarse) + r.low;
  const T even_rest = 0.5 * fine * (whole + coarse) + (square * square) * polynomial(square, kCosh);
  const T odd_rest = fine + (whole * square) * polynomial(square, kSinh);
  return {{1.0 + 0.5 * coarse * coarse, even_rest}, {coarse, odd_rest}};
}

/// e^x, more closely than `exp`. The low part must be below 2^-14 wherever the result is neither zero nor infinite.
template <class T>
SKEIN_INLINED T fine_exp(Pair<T> x) {
  const Octaves<T> octaves = in_octaves(x.high);
  const Halves<T> halves = halves_of_exp(Pair<T>{octaves.rest.high, octaves.rest.low + x.low});
  const T of_rest = (halves.even.high + halves.odd.high) + (halves.even.low + halves.odd.low);
  return within_range(x.high, scaled(of_rest, octaves.count));
}

/// For x >= 0, e^x +- e^-x = 2^k (e^r +- 4^-k e^-r).
template <class T>
struct Hyperbola {
  Bits<T> count;
  Halves<T> halves;
  T weight;  ///< 4^-k, or 0 where that is negligible.

  SKEIN_INLINED explicit Hyperbola(T x) {
    constexpr double kOneSided = 40;  // From here on e^-x is lost beside e^x.
    const Octaves<T> octaves = in_octaves(at_most(x, kFarthestExponent));
    count = octaves.count;
    halves = halves_of_exp(octaves.rest);
    const T exact_weight = from_bits<T>((kExponentBias - (count + count)) << kFractionBits);
    weight = x < kOneSided ? exact_weight : T{};
  }

  /// e^r + factor e^-r.
  [[nodiscard]] SKEIN_INLINED Pair<T> mixed(T factor) const {
    const Pair<T> even = halves.even;
    const Pair<T> odd = halves.odd;
    const Pair<T> large = exact_sum(even.high + odd.high, factor * (even.high - odd.high));
    return {large.high, large.low + ((1.0 + factor) * even.low + (1.0 - factor) * odd.low)};
  }
};

template <class T>
T sinh(T x) {
  const Hyperbola<T> curve(magnitude(x));
  return finished(flipped(scaled(rounded(curve.mixed(-curve.weight)), curve.count - 1), sign_of(x)));
}

template <class T>
T cosh(T x) {
  const Hyperbola<T> curve(magnitude(x));
  return finished(scaled(rounded(curve.mixed(curve.weight)), curve.count - 1));
}

template <class T>
T tanh(T x) {
  const Hyperbola<T> curve(magnitude(x));
  const Pair<T> above = curve.mixed(-curve.weight);
  const Pair<T> below = curve.mixed(curve.weight);
  const Pair<T> ratio = quotient(exact_sum(above.high, above.low), exact_sum(below.high, below.low));
  return finished(flipped(rounded(ratio), sign_of(x)));
}

}  // namespace skein::own_maths
