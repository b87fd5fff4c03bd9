#include "space/navigator.h"

#include <bit>
#include <numbers>
#include <utility>

namespace skein::space {
namespace {

int open_steps(const Terrain& terrain, Square at, int way) {
  constexpr int kFarEnough = 4;
  int steps = 0;
  while (steps < kFarEnough && (terrain.ways(at) & (1U << way)) != 0) {
    at = at + kWays[way];
    ++steps;
  }
  return steps;
}

// Of equally short ways, one that does not head for a wall, so that wide units line up with a gap; then the one that
// points most nearly at the goal, so that a crowd does not file along diagonals.
Square best_of(Ways ways, const Terrain& terrain, Square at, Square goal) {
  if (std::has_single_bit(ways)) return kWays[std::countr_zero(ways)];
  const Square offset = goal - at;
  Square best;
  std::pair<int, double> best_merit;
  for (; ways != 0; ways &= ways - 1) {
    const int way = std::countr_zero(ways);
    const Square step = kWays[way];
    // A diagonal step is longer, so a straight one is scaled up to match.
    const double alignment = ((step.x * offset.x) + (step.y * offset.y)) * (way % 2 == 0 ? std::numbers::sqrt2 : 1);
    const std::pair merit(open_steps(terrain, at, way), alignment);
    if (merit > best_merit) {
      best = step;
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace

Navigator::Navigator(int width, int height, world::StopFlag stop, size_t cache_bytes)
    : terrain_(width, height, stop), cache_(terrain_, cache_bytes) {}

void Navigator::update(std::span<const uint8_t> blocked) {
  const bool changed = terrain_.update(blocked);
  if (changed) cache_.clear();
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
  return best_of(ways, terrain_, start, goal);
}

Square Navigator::square_at(MapPoint point) const {
  const bool inside = point.x >= 0 && point.y >= 0 && point.x < terrain_.width() && point.y < terrain_.height();
  return inside ? Square{static_cast<int>(point.x), static_cast<int>(point.y)} : Square{-1, -1};
}

}  // namespace skein::space
