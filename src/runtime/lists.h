#pragma once

#include <array>
#include <cstddef>

namespace skein::runtime {

// What intrinsics hand to Lua and to kernels. A list is of doubles, and starts with its number of entries.

/// What an intrinsic gives in place of a list when memory has run out.
inline constexpr std::array kEmptyList{0.0};

/// An entry in a list of neighbours.
struct Neighbour {
  double row;  ///< kRejected once a test has turned it down.
  std::array<double, 3> offset;
  double distance2;
};
constexpr double kRejected = -1;
constexpr size_t kNeighbourSize = sizeof(Neighbour) / sizeof(double);

/// What the calls that find ways give, other than a row or a link.
constexpr int kNoPath = -1;
constexpr int kSameSquare = -2;
constexpr int kNearestSquare = -3;  ///< It is as near as it can come.
constexpr int kByLink = -4;
constexpr int kBadLink = -5;  ///< A link's cost is not one.
constexpr int kBadSquare = -6;

/// More than the most kinds that a model may have, so that `number * kKindRadix + kind` holds both in one double.
/// It is part of every agent's random numbers.
constexpr int kKindRadix = 1024;
constexpr int kMaxKinds = 1000;
static_assert(kMaxKinds < kKindRadix);

/// How an order is given, as bits.
constexpr int kOrderReplaces = 1;
constexpr int kOrderIsOfLua = 2;

/// The site of an effect that cannot fail.
constexpr int kNoSite = -1;

}  // namespace skein::runtime
