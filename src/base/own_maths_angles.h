// asin, acos, atan and atan2. Each result is a multiple of pi / 4, plus or minus a series in a number up to a half.
#pragma once

#include "base/own_maths_constants.h"
#include "base/own_maths_series.h"

namespace skein::own_maths {

/// quarters pi / 2 + angle, where `quarters` is a multiple of a half.
template <class T>
SKEIN_INLINED T turned_by(T quarters, Pair<T> angle) {
  const Pair<T> large = exact_sum(quarters * kQuarterTurn.high, angle.high);
  return large.high + ((large.low + quarters * kQuarterTurn.low) + angle.low);
}

/// asin x = steep pi / 2 + angle.
template <class T>
struct Arcsine {
  T steep;  ///< 0 or 1.
  Pair<T> angle;
};

/// For x >= 0. Above a half, asin x = pi / 2 - 2 asin sqrt((1 - x) / 2).
template <class T>
SKEIN_INLINED Arcsine<T> arcsine_of(T x) {
  const auto is_steep = x > 0.5;
  const T square = chosen(is_steep, 0.5 - 0.5 * x, x * x);
  const T root = square_root(square);

  // The root's own rounding matters. What is added to the divisor is lost in it, unless the root is zero.
  const T root_head = head<kHalfBits>(root);
  const T root_rest = (square - root_head * root_head) / (root + root_head + kLeastNormal);

  const T high = chosen(is_steep, -2.0 * root_head, x);
  const T low = chosen(is_steep, -2.0 * root_rest, T{});
  const T whole = chosen(is_steep, -2.0 * root, x);
  return {one_if<T>(is_steep), {high, low + (whole * square) * polynomial(square, kAsin)}};
}

template <class T>
T asin(T x) {
  const Arcsine<T> arcsine = arcsine_of(magnitude(x));
  return finished(flipped(turned_by(arcsine.steep, arcsine.angle), sign_of(x)));
}

/// acos x = pi / 2 - asin x.
template <class T>
T acos(T x) {
  const Arcsine<T> arcsine = arcsine_of(magnitude(x));
  const Bits<T> sign = sign_of(x) ^ kSignBit;
  const Pair<T> angle{flipped(arcsine.angle.high, sign), flipped(arcsine.angle.low, sign)};
  return finished(turned_by(1.0 + flipped(arcsine.steep, sign), angle));
}

/// The angle of (across, up), or with the sign bit in `mirrored` that of (-across, up). Neither is negative, and they
/// are such that their quotient and its remainder stay in range.
///
/// With a for the lesser and b for the greater, the angle from the nearer axis is atan(a / b). If a is over half of b,
/// that is pi / 4 + atan((a - b) / (a + b)), in which the difference is exact.
template <class T>
SKEIN_INLINED T angle_of(T up, T across, Bits<T> mirrored) {
  const auto is_steep = up > across;
  const T lesser = chosen(is_steep, across, up);
  const T greater = chosen(is_steep, up, across);
  const T diagonal = one_if<T>(lesser + lesser > greater);
  const Pair<T> ratio = quotient(Pair<T>{lesser - diagonal * greater, T{}}, exact_sum(greater, diagonal * lesser));
  const Pair<T> series = odd_series(ratio, kFineAtanCubic, kFineAtan);

  // Angles are measured from the vertical here, towards the side that the point is on.
  const T from_vertical = chosen(is_steep, 0.5 * diagonal, 1.0 - 0.5 * diagonal);
  const Bits<T> sign = bits_of(chosen(is_steep, all<T>(-0.0), T{})) ^ mirrored;
  const T quarters = 1.0 - flipped(from_vertical, mirrored);
  return turned_by(quarters, Pair<T>{flipped(series.high, sign), flipped(series.low, sign)});
}

template <class T>
T atan(T x) {
  constexpr double kUpright = 0x1p56;  // From here on the angle rounds to pi / 2.
  return finished(flipped(angle_of(at_most(magnitude(x), kUpright), all<T>(1), Bits<T>{}), sign_of(x)));
}

/// `angle_of` can take any two lengths between these, and one of them may be zero.
inline constexpr double kShortestSide = 0x1p-400;
inline constexpr double kLongestSide = 0x1p400;

template <class T>
SKEIN_INLINED auto are_usual_sides(T up, T across) {
  const T sum = up + across;
  const T lesser = chosen(up < across, up, across);
  return (sum > kShortestSide) & (sum < kLongestSide) & ((lesser > kShortestSide) | (lesser == 0.0));
}

template <class T>
SKEIN_SELDOM T unusual_atan2(T y, T x) {
  const T up = magnitude(y);
  const T across = magnitude(x);
  const T sum = up + across;

  // Scaling both changes nothing. Beside an infinity, which counts as 1, a finite side is nothing.
  constexpr double kScale = 0x1p700;
  const T scale = sum < kShortestSide ? all<T>(kScale) : (sum > kLongestSide ? all<T>(1 / kScale) : all<T>(1));
  const auto is_endless = (up == kInfinity) | (across == kInfinity);
  const T scaled_up = is_endless ? one_if<T>(up == kInfinity) : up * scale;
  const T scaled_across = is_endless ? one_if<T>(across == kInfinity) : across * scale;
  T angle = angle_of(scaled_up, sum == 0.0 ? all<T>(1) : scaled_across, sign_of(x));

  // So small an angle is its tangent, and may be subnormal.
  constexpr double kFlat = 0x1p-60;
  const T flat = angle < kFlat ? (sum == 0.0 ? T{} : up / across) : angle;
  angle = are_usual_sides(up, across) ? angle : flat;
  return sum >= 0.0 ? flipped(angle, sign_of(y)) : all<T>(kNan);
}

template <class T>
T atan2(T y, T x) {
  const T up = magnitude(y);
  const T across = magnitude(x);
  if (!every(are_usual_sides(up, across))) return unusual_atan2(y, x);
  return flipped(angle_of(up, across, sign_of(x)), sign_of(y));
}

}  // namespace skein::own_maths
