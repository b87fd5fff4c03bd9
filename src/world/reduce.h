#pragma once

#include "world/kind.h"

namespace skein::world {

namespace binned {
struct Tally;
}

enum class Reduction : uint8_t { sum, min, max };

/// Over the raw values of the living. The result does not depend on the order of rows, nor on threads or lanes.
/// A NaN among them gives NaN, -0 counts as 0, and no values at all give 0. The column must not be an array's.
[[nodiscard]] double reduce(const Kind& kind, const Column& column, Reduction reduction);
/// The same for values whose tallies were made elsewhere.
[[nodiscard]] double reduce(std::span<const binned::Tally> tallies, Reduction reduction);

}  // namespace skein::world
