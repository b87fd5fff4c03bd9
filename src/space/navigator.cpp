#include "space/navigator.h"

#include <bit>
#include <limits>
#include <numbers>

namespace skein::space {
namespace {

// Of equally short ways, the one that points most nearly at the goal, so that a crowd does not file along diagonals.
Square straightest(Ways ways, Square offset) {
  Square best;
  double best_alignment = -std::numeric_limits<double>::infinity();
  for (; ways != 0; ways &= ways - 1) {
    const int way = std::countr_zero(ways);
    const Square step = kWays[way];
    const double alignment = ((step.x * offset.x) + (step.y * offset.y)) * (way % 2 == 0 ? std::numbers::sqrt2 : 1);
    if (alignment > best_alignment) {
      best = step;
      best_alignment = alignment;
    }
  }
  return best;
}

}  // namespace

Navigator::Navigator(int width, int height, size_t cache_bytes)
    : terrain_(width, height), cache_(terrain_, cache_bytes) {}

void Navigator::update(std::span<const uint8_t> blocked) {
  if (terrain_.update(blocked)) cache_.clear();
}

std::optional<Path> Navigator::path(MapPoint from, MapPoint to) const {
  return shortest_path(terrain_, square_at(from), square_at(to));
}

std::optional<Square> Navigator::first_step(MapPoint from, MapPoint to) {
  const Square start = square_at(from);
  const Square goal = square_at(to);
  if (!terrain_.open(start) || !terrain_.open(goal)) return std::nullopt;
  if (start == goal) return Square{};
  const Ways ways = cache_.ways(start, goal);
  if (ways == 0) return std::nullopt;
  return straightest(ways, goal - start);
}

Square Navigator::square_at(MapPoint point) const {
  const bool inside = point.x >= 0 && point.y >= 0 && point.x < terrain_.width() && point.y < terrain_.height();
  return inside ? Square{static_cast<int>(point.x), static_cast<int>(point.y)} : Square{-1, -1};
}

}  // namespace skein::space
