#pragma once

#include <cstdint>
#include <span>

#include "space/layer.h"

namespace skein::space {

/// Whether the straight line between two points enters no wall, and passes between no two that meet at a corner.
/// False if either is in a wall or off the map. Swapping them never changes the answer.
/// `blocked` has a byte a square, row by row.
[[nodiscard]] bool sees(std::span<const uint8_t> blocked, int width, int height, MapPoint a, MapPoint b);

}  // namespace skein::space
