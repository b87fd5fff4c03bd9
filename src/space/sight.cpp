#include "space/sight.h"

#include <cmath>
#include <tuple>
#include <utility>

namespace skein::space {

// Walks the squares on the line, always from its left end. Which border comes next is settled by two products and no
// division, so a line through a corner is seen to be one wherever the points are on halves or quarters.
bool sees(std::span<const uint8_t> blocked, int width, int height, MapPoint a, MapPoint b) {
  const auto is_inside = [&](MapPoint at) { return at.x >= 0 && at.y >= 0 && at.x < width && at.y < height; };
  if (!is_inside(a) || !is_inside(b)) return false;
  if (std::tie(b.x, b.y) < std::tie(a.x, a.y)) std::swap(a, b);

  const auto is_wall = [&](Square at) { return blocked[(static_cast<size_t>(at.y) * width) + at.x] != 0; };
  const Square end{static_cast<int>(b.x), static_cast<int>(b.y)};
  const Square across{1, 0};
  const Square along{0, b.y < a.y ? -1 : 1};
  const double run = b.x - a.x;
  const double rise = std::abs(b.y - a.y);

  for (Square at{static_cast<int>(a.x), static_cast<int>(a.y)}; !is_wall(at);) {
    if (at == end) return true;
    const double to_side = (at.x + 1 - a.x) * rise;
    const double to_end = (along.y > 0 ? at.y + 1 - a.y : a.y - at.y) * run;
    if (at.y == end.y || (at.x != end.x && to_side < to_end)) {
      at = at + across;
    } else if (at.x == end.x || to_end < to_side) {
      at = at + along;
    } else {
      if (is_wall(at + across) && is_wall(at + along)) return false;
      at = at + across + along;
    }
  }
  return false;
}

}  // namespace skein::space
