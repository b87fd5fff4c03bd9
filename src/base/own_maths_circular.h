// sin, cos and tan. Each writes |x| as k pi / 2 + r, with k whole and |r| <= pi / 4.
//
// No double is nearer to a multiple of pi / 2 than 2^-61, so r is needed to within about 2^-120 however large x is.
#pragma once

#include "base/own_maths_constants.h"
#include "base/own_maths_series.h"

namespace skein::own_maths {

template <class T>
struct Quarters {
  Bits<T> count;  ///< Its two lowest bits are those of k.
  Pair<T> rest;   ///< r.
};

inline constexpr double kNearAngle = 0x1p25;
inline constexpr double kFarAngle = 0x1p50;

/// Takes k pi / 2 from x a piece at a time (Cody and Waite's method). Each product but the last is exact, and so are
/// the first two differences. Below kNearAngle, `in_many_quarters` must give the very same bits.
template <class T>
SKEIN_INLINED Quarters<T> in_few_quarters(T x) {
  const T biased = x * kQuartersInRadian + kRounder;
  const T k = biased - kRounder;
  const T coarse = (x - k * kQuarterPieces[0]) - k * kQuarterPieces[1];
  const Pair<T> finer = exact_sum(coarse, k * -kQuarterPieces[2]);
  const Pair<T> finest = exact_sum(finer.high, k * -kQuarterPieces[3]);
  return {bits_of(biased), {finest.high, (finer.low + finest.low) - k * (kQuarterPieces[4] + kQuarterPieces[5])}};
}

/// The same up to kFarAngle, with k as j + i, where j is a multiple of 2^26. Then j times one piece lies on the same
/// grid as i times the piece before, and the two add exactly.
template <class T>
SKEIN_INLINED Quarters<T> in_many_quarters(T x) {
  constexpr double kCoarseRounder = kRounder * 0x1p26;
  const T j = (x * kQuartersInRadian + kCoarseRounder) - kCoarseRounder;
  const T left = (x - j * kQuarterPieces[0]) - j * kQuarterPieces[1];
  const T biased = (left - j * kQuarterPieces[2]) * kQuartersInRadian + kRounder;
  const T i = biased - kRounder;
  const T coarse = (left - i * kQuarterPieces[0]) - (i * kQuarterPieces[1] + j * kQuarterPieces[2]);
  const Pair<T> finer = exact_sum(coarse, i * -kQuarterPieces[2] - j * kQuarterPieces[3]);
  const Pair<T> finest = exact_sum(finer.high, i * -kQuarterPieces[3] - j * kQuarterPieces[4]);
  const T last = i * (kQuarterPieces[4] + kQuarterPieces[5]) + j * kQuarterPieces[5];
  return {bits_of(biased), {finest.high, (finer.low + finest.low) - last}};
}

/// The 64 bits of 2 / pi that start so many bits into its table.
SKEIN_INLINED uint64_t quarter_digits(uint64_t start) {
  const uint64_t* const words = kQuartersInRadianDigits + start / 64;
  const uint64_t offset = start % 64;
  return (words[0] << offset) | (words[1] >> 1 >> (63 - offset));
}

/// For any x from kFarAngle up (Payne and Hanek's method). x is a whole number times 2^e, so the bits of 2 / pi above
/// 2^(1 - e) add only whole turns to x 2 / pi. The next 192 give k, and r in quarter turns.
SKEIN_INLINED Quarters<double> in_countless_quarters(double x) {
  __extension__ using Wide = unsigned __int128;
  if (!(x < kInfinity)) return {0, {kNan, kNan}};
  constexpr uint64_t kPlaceOfTwo = 62;  // Where the table has the bit for 2^1.
  const uint64_t start = (bits_of(x) >> kFractionBits) + kPlaceOfTwo - (kExponentBias + kFractionBits);
  const uint64_t whole = (bits_of(x) & kFractionMask) | (kFractionMask + 1);
  const Wide first = Wide{whole * quarter_digits(start)} << 64;
  const Wide second = Wide{whole} * quarter_digits(start + 64);
  const Wide third = (Wide{whole} * quarter_digits(start + 128)) >> 64;
  const Wide quarters = first + second + third;  // It has two bits before the point.

  // Read as signed, the fraction is that from the nearest k. It is cut into parts that doubles can hold.
  constexpr int kPartBits = 42;
  constexpr uint64_t kPartMask = (uint64_t{1} << kPartBits) - 1;
  const auto top = uint64_t(quarters >> 64);
  const double high = double(int64_t(top << 2) >> (64 - kPartBits)) * 0x1p-42;
  const double middle = double(int64_t(uint64_t(quarters >> kPartBits) & kPartMask)) * 0x1p-84;
  const double low = double(int64_t(uint64_t(quarters) & kPartMask)) * 0x1p-126;
  const Pair<double> upper = exact_sum(high, middle);
  const Pair<double> fraction = exact_sum(upper.high, upper.low + low);

  constexpr double kLeftOfQuarter = (kQuarterTurn.high - kQuarterTurn.nearest) + kQuarterTurn.low;
  const Pair<double> rest = product(kQuarterTurn.nearest, fraction);
  const uint64_t count = (top + (uint64_t{1} << 61)) >> 62;
  return {count, exact_sum(rest.high, rest.low + kLeftOfQuarter * fraction.high)};
}

template <class T>
SKEIN_INLINED Quarters<T> in_any_quarters(T x) {
  if constexpr (kLanes<T> == 1) {
    return x >= kFarAngle ? in_countless_quarters(x) : in_many_quarters(x);
  } else {
    Quarters<T> quarters = in_many_quarters(x);
    if (every(x < kFarAngle)) return quarters;
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      if (!(x[lane] >= kFarAngle)) continue;
      const Quarters<double> one = in_countless_quarters(x[lane]);
      quarters.count[lane] = one.count;
      quarters.rest.high[lane] = one.rest.high;
      quarters.rest.low[lane] = one.rest.low;
    }
    return quarters;
  }
}

template <class T>
SKEIN_INLINED T sine_of_rest(Pair<T> r) {
  const T square = r.high * r.high;
  return r.high + ((r.low - r.low * (0.5 * square)) + (r.high * square) * polynomial(square, kSin));
}

template <class T>
SKEIN_INLINED Pair<T> cosine_of_rest(Pair<T> r) {
  const T square = r.high * r.high;
  const Pair<T> parts = cut<kHalfBits>(r);
  const Pair<T> large = exact_sum(all<T>(1), -0.5 * parts.high * parts.high);
  const T rest_of_square = parts.low * (r.high + parts.high);
  return {large.high, (large.low - 0.5 * rest_of_square) + (square * square) * polynomial(square, kCos)};
}

enum class Circular : uint8_t { sine, cosine, tangent };

template <Circular kFunction, class T>
SKEIN_INLINED T circular_from(Quarters<T> quarters, Bits<T> sign) {
  if constexpr (kFunction == Circular::tangent) {
    // A quarter turn on, the tangent is -cos r / sin r.
    const Bits<T> count = quarters.count;
    const Pair<T> sine = odd_series(cut<kThirdBits>(quarters.rest), kFineSinCubic, kFineSin);
    const Pair<T> cosine = cosine_of_rest(quarters.rest);
    const Pair<T> above = exact_sum(by_parity(count, sine.high, cosine.high), by_parity(count, sine.low, cosine.low));
    const Pair<T> below = exact_sum(by_parity(count, cosine.high, sine.high), by_parity(count, cosine.low, sine.low));
    return flipped(rounded(quotient(above, below)), sign ^ (count << 63));
  } else {
    // The cosine is the sine of a quarter turn more, and half a turn changes the sign.
    const Bits<T> count = kFunction == Circular::sine ? quarters.count : quarters.count + 1;
    const Bits<T> turned = (count << 62) & kSignBit;
    const T size = by_parity(count, sine_of_rest(quarters.rest), rounded(cosine_of_rest(quarters.rest)));
    return flipped(size, kFunction == Circular::sine ? sign ^ turned : turned);
  }
}

template <Circular kFunction, class T>
SKEIN_SELDOM T far_circular(T x) {
  return finished(circular_from<kFunction>(in_any_quarters(magnitude(x)), sign_of(x)));
}

template <Circular kFunction, class T>
SKEIN_INLINED T circular(T x) {
  const T size = magnitude(x);
  if (!every(size < kNearAngle)) return far_circular<kFunction>(x);
  return circular_from<kFunction>(in_few_quarters(size), sign_of(x));
}

template <class T>
T sin(T x) {
  return circular<Circular::sine>(x);
}

template <class T>
T cos(T x) {
  return circular<Circular::cosine>(x);
}

template <class T>
T tan(T x) {
  return circular<Circular::tangent>(x);
}

}  // namespace skein::own_maths
