#pragma once

#include <optional>
#include <vector>

#include "space/terrain.h"

namespace skein::space {

struct Path {
  std::vector<Square> squares;  ///< Every one, with both ends.
  double length = 0;
};

/// A shortest path in eight ways that cuts no corner, or nothing if there is none or an end is not open ground.
/// Among equals, the choice depends on the terrain and the two ends alone.
/// Throws Stopped if the terrain's flag says to.
[[nodiscard]] std::optional<Path> shortest_path(const Terrain& terrain, Square from, Square to);

}  // namespace skein::space
