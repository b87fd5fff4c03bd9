#pragma once

#include <array>
#include <cstddef>

#include "protocol/schema.h"

namespace skein::protocol {

/// The position of a cell, which frames do not carry: it follows from the row, its id less one.
[[nodiscard]] inline std::array<double, 3> cell_centre(const Schema& schema, const KindInfo& cells, size_t row) {
  std::array<double, 3> centre = schema.spaces[cells.space].origin;
  for (size_t axis = 0; axis < centre.size(); ++axis) {
    centre[axis] += (static_cast<double>(row % cells.squares[axis]) + 0.5) * cells.side;
    row /= cells.squares[axis];
  }
  return centre;
}

}  // namespace skein::protocol
