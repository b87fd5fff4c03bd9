// Written by scripts/own_maths_constants.py. Polynomials have their lowest coefficient first.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): a GPU has no C++ library

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-use-std-numbers)
namespace skein::own_maths {

/// A constant as the nearest double, and more closely as `high + low`.
struct Split {
  double nearest;
  double high;
  double low;
};

/// exp x = 1 + x + x^2 P(x) for |x| <= 0.3467, with a relative error of 2^-57.6.
inline constexpr double kExp[] = {
    0x1.000000000000cp-1, 0x1.5555555555516p-3, 0x1.555555554fe5fp-5, 0x1.1111111120dd7p-7,
    0x1.6c16c185ec874p-10, 0x1.a01a014ee7b4bp-13, 0x1.a019960993714p-16, 0x1.71ded4ca0ef5ap-19,
    0x1.28b0ac705a4dp-22, 0x1.adfd8401e73dp-26,
};

/// sinh x = x + x^3 P(x^2) for |x| <= 0.3467, with a relative error of 2^-61.7.
inline constexpr double kSinh[] = {
    0x1.5555555555559p-3, 0x1.111111110f651p-7, 0x1.a01a01b005cfcp-13, 0x1.71ddf80867c8cp-19,
    0x1.af5f39d1caf75p-26,
};

/// cosh x = 1 + x^2 / 2 + x^4 P(x^2) for |x| <= 0.3467, with a relative error of 2^-70.0.
inline constexpr double kCosh[] = {
    0x1.5555555555558p-5, 0x1.6c16c16c1500dp-10, 0x1.a01a01ad75f79p-16, 0x1.27e4cc29debb8p-22,
    0x1.1f8bb04a269fbp-29,
};

/// atanh x = x + x^3 P(x^2) for |x| <= 0.0865, with a relative error of 2^-56.8.
inline constexpr double kAtanh[] = {
    0x1.555555555589fp-2, 0x1.99999996992fcp-3, 0x1.2492504c6de54p-3, 0x1.c70d87bd70837p-4,
    0x1.7b69fa05c11a1p-4,
};

/// atanh x = x + kFineAtanhCubic x^3 + x^3 P(x^2) for |x| <= 0.0865, with a relative error of 2^-75.4.
inline constexpr double kFineAtanh[] = {
    -0x1.55555554d3cp-29, 0x1.999999999997fp-3, 0x1.2492492499b87p-3, 0x1.c71c71a781d6fp-4,
    0x1.745d3b3a4d993p-4, 0x1.3afd38014d2dcp-4, 0x1.1854aca82c067p-4,
};
inline constexpr double kFineAtanhCubic = 0x1.5555558p-2;

/// A number of few bits near the root of 2.
inline constexpr double kUpperCentre = 0x1.6ap+0;

/// Logarithms to each base. Those of 2 and of the centre have high parts that are multiples of 2^-42, so
/// that whole multiples of them add exactly. That of e has one of 26 bits.
inline constexpr Split kLnOfTwo{0x1.62e42fefa39efp-1, 0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
inline constexpr Split kLnOfCentre{0x1.62c82f2b9c795p-2, 0x1.62c82f2b9cp-2, 0x1.e54bdbd7c8a98p-44};
inline constexpr Split kLog2OfTwo{0x1p+0, 0x1p+0, 0x0p+0};
inline constexpr Split kLog2OfCentre{0x1.ffd799a83ff9bp-2, 0x1.ffd799a84p-2, -0x1.9518ce032f41dp-48};
inline constexpr Split kLog2OfE{0x1.71547652b82fep+0, 0x1.7154768p+0, -0x1.6a3e80f444178p-27};
inline constexpr Split kLog10OfTwo{0x1.34413509f79ffp-2, 0x1.34413509f8p-2, -0x1.80433b83b532ap-44};
inline constexpr Split kLog10OfCentre{0x1.3428e2540096dp-3, 0x1.3428e254p-3, 0x1.2da76c67c08c3p-44};
inline constexpr Split kLog10OfE{0x1.bcb7b1526e50ep-2, 0x1.bcb7b18p-2, -0x1.6c8d78e6acaa4p-29};

/// Its high part has room to be multiplied by up to 8.
inline constexpr Split kQuarterTurn{0x1.921fb54442d18p+0, 0x1.921fb54442d2p+0, -0x1.ee59d9cceba4p-50};
inline constexpr double kQuartersInRadian = 0x1.45f306dc9c883p-1;

/// These add up to pi / 2. The nth, from 1, is a multiple of 2^(-26 n), but for the last.
inline constexpr double kQuarterPieces[] = {
    0x1.921fb54p+0, 0x1.10b46p-30, 0x1.1a6263p-54, 0x1.8a2e04p-81,
    -0x1.1f1977p-106, 0x1.2049c1114cf99p-132,
};

/// 2 / pi in base 2^64, from its whole part on.
inline constexpr uint64_t kQuartersInRadianDigits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

/// sin x = x + x^3 P(x^2) for |x| <= 0.7855, with a relative error of 2^-62.9.
inline constexpr double kSin[] = {
    -0x1.5555555555555p-3, 0x1.111111111108ap-7, -0x1.a01a01a0069e2p-13, 0x1.71de3a3fc9cd6p-19,
    -0x1.ae643cdd526f3p-26, 0x1.611466d5710bbp-33, -0x1.a53ec16b1981cp-41,
};

/// sin x = x + kFineSinCubic x^3 + x^3 P(x^2) for |x| <= 0.7855, with a relative error of 2^-68.6.
inline constexpr double kFineSin[] = {
    0x1.5555555698336p-30, 0x1.111111111110bp-7, -0x1.a01a01a018b41p-13, 0x1.71de3a5344017p-19,
    -0x1.ae6452a77689fp-26, 0x1.61209c9d24614p-33, -0x1.aaaa25039f349p-41,
};
inline constexpr double kFineSinCubic = -0x1.5555558p-3;

/// cos x = 1 - x^2 / 2 + x^4 P(x^2) for |x| <= 0.7855, with a relative error of 2^-63.8.
inline constexpr double kCos[] = {
    0x1.555555555554ap-5, -0x1.6c16c16c14e49p-10, 0x1.a01a019c68736p-16, -0x1.27e4f7d8d8543p-22,
    0x1.1ee9cca9d4da2p-29, -0x1.8f9f5955c8258p-37,
};

/// asin x = x + x^3 P(x^2) for |x| <= 0.50001, with a relative error of 2^-59.8.
inline constexpr double kAsin[] = {
    0x1.5555555555576p-3, 0x1.333333332e3cap-4, 0x1.6db6db71f07eap-5, 0x1.f1c71aa24b18dp-6,
    0x1.6e8bdd5dcb2f1p-6, 0x1.1c4a0be55fb22p-6, 0x1.ca1cf44a116e6p-7, 0x1.759ad9de0aa56p-7,
    0x1.60c52f3aab38ep-7, 0x1.ecfb6f8ab23b1p-9, 0x1.617c2f4b9aa57p-6, -0x1.54ffb3b5034d5p-6,
    0x1.0a58da875db98p-5,
};

/// atan x = x + kFineAtanCubic x^3 + x^3 P(x^2) for |x| <= 0.50001, with a relative error of 2^-61.9.
inline constexpr double kFineAtan[] = {
    0x1.55555763e7931p-29, 0x1.9999999998f86p-3, -0x1.249249244cb3ap-3, 0x1.c71c71a8b2dd1p-4,
    -0x1.745d1355a2f7ep-4, 0x1.3b135ced667c9p-4, -0x1.110c46bb3e4ffp-4, 0x1.e18045c987964p-5,
    -0x1.ac64f3f5dfd09p-5, 0x1.77ca6b499332p-5, -0x1.2fa8ba45246dbp-5, 0x1.826a6fa861e6dp-6,
    -0x1.10bafd26ccfe4p-7,
};
inline constexpr double kFineAtanCubic = -0x1.5555558p-2;

}  // namespace skein::own_maths
// NOLINTEND(modernize-avoid-c-arrays, modernize-use-std-numbers)
// clang-format on
