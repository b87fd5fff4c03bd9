// What lets one text serve for a double and for a vector of them. A comparison gives a bool or a vector of masks.
#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): a GPU has no C++ library
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

// Each width is built for other instructions, and the linker keeps just one copy of a function. So whatever is not
// inlined must be a template over the width.
#define SKEIN_INLINED [[gnu::always_inline]] inline
#define SKEIN_SELDOM [[gnu::noinline]]

namespace skein::own_maths {

inline constexpr size_t kLaneBytes = 8;

/// Of numbers or of masks.
template <class T>
inline constexpr int kLanes = sizeof(T) < kLaneBytes ? 1 : sizeof(T) / kLaneBytes;

template <class T>
struct BitsOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC would drop the attribute
  typedef uint64_t Type __attribute__((vector_size(sizeof(T))));
};

template <>
struct BitsOf<double> {
  using Type = uint64_t;
};

template <class T>
using Bits = typename BitsOf<T>::Type;

inline constexpr int kFractionBits = 52;
inline constexpr int kExponentBias = 1023;
inline constexpr uint64_t kSignBit = uint64_t{1} << 63;
inline constexpr uint64_t kFractionMask = (uint64_t{1} << kFractionBits) - 1;
inline constexpr double kInfinity = __builtin_inf();
inline constexpr double kNan = __builtin_nan("");
inline constexpr double kLeastNormal = 0x1p-1022;

/// Adding this rounds a number below 2^51 to a whole one, which is then in the low bits of the sum.
inline constexpr double kRounder = 0x1.8p52;

template <class T>
SKEIN_INLINED Bits<T> bits_of(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}

template <class T>
SKEIN_INLINED T from_bits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

/// The value in every lane.
template <class T>
SKEIN_INLINED T all(double value) {
  return value - T{};
}

template <class Mask>
SKEIN_INLINED bool every(Mask mask) {
  if constexpr (kLanes<Mask> == 8) {
    using Bytes = int8_t __attribute__((vector_size(8)));
    return __builtin_bit_cast(int64_t, __builtin_convertvector(mask, Bytes)) == -1;
  } else if constexpr (kLanes<Mask> == 4) {
    return every(__builtin_shufflevector(mask, mask, 0, 1) & __builtin_shufflevector(mask, mask, 2, 3));
  } else if constexpr (kLanes<Mask> == 2) {
    return (mask[0] & mask[1]) != 0;
  } else {
    return mask;
  }
}

/// As `mask ? a : b`, but with no branch for a single lane. It is for a choice that cannot be predicted.
template <class Mask, class T>
SKEIN_INLINED T chosen(Mask mask, T a, T b) {
  if constexpr (kLanes<T> == 1) {
    const uint64_t ones = -uint64_t(mask);
    return from_bits<T>((bits_of(a) & ones) | (bits_of(b) & ~ones));
  } else {
    return mask ? a : b;
  }
}

template <class T, class Mask>
SKEIN_INLINED T one_if(Mask mask) {
  return chosen(mask, all<T>(1), T{});
}

template <class T>
SKEIN_INLINED T magnitude(T x) {
  if constexpr (kLanes<T> == 1)
    return __builtin_fabs(x);
  else
    return from_bits<T>(bits_of(x) & ~kSignBit);
}

template <class T>
SKEIN_INLINED Bits<T> sign_of(T x) {
  return bits_of(x) & kSignBit;
}

/// Negates the lanes in which `sign` has the sign bit. It must have no other.
template <class T>
SKEIN_INLINED T flipped(T x, Bits<T> sign) {
  return from_bits<T>(bits_of(x) ^ sign);
}

/// A NaN stays one.
template <class T>
SKEIN_INLINED T at_most(T x, double limit) {
  return limit < x ? all<T>(limit) : x;
}

/// A NaN stays one.
template <class T>
SKEIN_INLINED T at_least(T x, double limit) {
  return limit > x ? all<T>(limit) : x;
}

/// Picks by the lowest bit of `number`.
template <class T>
SKEIN_INLINED T by_parity(Bits<T> number, T if_even, T if_odd) {
  const Bits<T> odd = -(number & 1);
  return from_bits<T>((bits_of(if_odd) & odd) | (bits_of(if_even) & ~odd));
}

template <class T>
SKEIN_INLINED T square_root(T x) {
  if constexpr (kLanes<T> == 1) {
    return __builtin_sqrt(x);
  } else {
    T roots{};
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes<T>; ++lane) roots[lane] = __builtin_sqrt(x[lane]);
    return roots;
  }
}

/// What a function gives at last. LuaJIT would take some NaNs for values of other types.
template <class T>
SKEIN_INLINED T finished(T x) {
  if constexpr (kLanes<T> == 1)
    return __builtin_isnan(x) ? kNan : x;
  else
    return x;
}

}  // namespace skein::own_maths
