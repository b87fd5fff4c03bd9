#pragma once

#include <optional>
#include <vector>

#include "space/layer.h"

namespace skein::space {

struct Path {
  /// The step from `squares[after]` to the next is by a link.
  struct Jump {
    size_t after;
    int32_t link;
  };

  std::vector<Square> squares;  ///< Every one, with both ends.
  double length = 0;            ///< As weighed, with the costs of its links.
  Cost cost = 0;                ///< The same, as searches count it.
  std::vector<Jump> jumps;
};

/// A cheapest path in eight ways that cuts no corner, or nothing if there is none or an end is not open ground.
/// Among equals, the choice depends on the layer and the two ends alone.
/// Throws Stopped if the terrain's flag says to.
[[nodiscard]] std::optional<Path> shortest_path(const Layer& layer, Square from, Square to);

}  // namespace skein::space
