#include "space/navigator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numbers>
#include <utility>

#include "platform/assert.h"

namespace skein::space {
namespace {

constexpr size_t kMostNearestKept = 65536;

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

// A point that is very far off the map is brought nearer, so that squared distances fit.
Square square_near(MapPoint point) {
  constexpr double kFar = 1 << 28;
  const auto whole = [&](double at) { return static_cast<int>(std::floor(std::clamp(at, -kFar, kFar))); };
  return {whole(point.x), whole(point.y)};
}

}  // namespace

Navigator::Navigator(int width, int height, Body body, FlowCache& cache, world::StopFlag stop)
    : layer_(width, height, body, stop), cache_(cache) {}

void Navigator::update(const Ground& ground, const std::vector<int>& tiles) {
  const Layer::Changed changed = layer_.update(ground, tiles);
  regions_.update(changed);
  if (!changed.tiles.empty() || changed.hops) nearest_.clear();
}

std::optional<Square> Navigator::goal_of(Square start, const Trip& trip) const {
  const std::optional<Square> goal = layer_.block_at(trip.to);
  return goal && regions_.reaches(regions_.of(start), regions_.of(*goal)) ? goal : std::nullopt;
}

std::vector<Square> Navigator::stand_ins(Square start, const Trip& trip) {
  if (!trip.nearest || std::isnan(trip.to.x) || std::isnan(trip.to.y)) return {};
  const std::pair key(regions_.of(start), square_near(trip.to));
  {
    const std::shared_lock lock(nearest_mutex_);
    const auto found = nearest_.find(key);
    if (found != nearest_.end()) return found->second;
  }
  std::vector<Square> blocks = regions_.nearest(key.first, key.second);
  const std::scoped_lock lock(nearest_mutex_);
  if (nearest_.size() == kMostNearestKept) nearest_.clear();
  nearest_.emplace(key, blocks);
  return blocks;
}

std::optional<Path> Navigator::path(const Trip& trip) {
  const std::optional<Square> start = layer_.block_at(trip.from);
  if (!start) return std::nullopt;
  const std::optional<Square> goal = goal_of(*start, trip);
  if (goal) return shortest_path(layer_, *start, *goal);

  std::optional<Path> best;
  for (const Square block : stand_ins(*start, trip)) {
    std::optional<Path> path = shortest_path(layer_, *start, block);
    if (path && (!best || path->cost < best->cost)) best = std::move(path);
  }
  return best;
}

Step Navigator::first_step(const Trip& trip) {
  const std::optional<Square> start = layer_.block_at(trip.from);
  if (!start) return {};
  const std::optional<Square> goal = goal_of(*start, trip);
  if (goal == start) return {is_centred(*start, trip.to) ? Step::Kind::last : Step::Kind::nearest, *start};
  if (goal) return step_toward(*start, trip.from, {&*goal, 1});

  const std::vector<Square> goals = stand_ins(*start, trip);
  if (goals.empty()) return {};
  if (std::ranges::binary_search(goals, *start)) return {Step::Kind::nearest, *start};
  return step_toward(*start, trip.from, goals);
}

Step Navigator::step_toward(Square start, MapPoint from, std::span<const Square> goals) {
  const FlowField* field = cache_.field(layer_, start, goals);
  if (field == nullptr) return {};
  // A wide unit that is too near a wall steps out first.
  if (!is_centred(start, from)) return {Step::Kind::walk, start};
  const Ways ways = field->ways(start);
  if (ways != 0) return {Step::Kind::walk, start + best_of(ways, layer_.terrain(), start, goals.front())};

  const Cost cost = field->cost(start);
  const std::span<const Hop> hops = layer_.hops_from(start);
  const auto hop =
      std::ranges::find_if(hops, [&](const Hop& each) { return field->cost(each.to) == cost - each.cost; });
  SKEIN_ASSERT(hop != hops.end());
  return {Step::Kind::hop, start, &*hop};
}

// Whether no other block's centre is nearer to the point, open or not.
bool Navigator::is_centred(Square block, MapPoint point) const {
  const MapPoint centre = layer_.centre(block);
  return std::abs(centre.x - point.x) <= 0.5 && std::abs(centre.y - point.y) <= 0.5;
}

}  // namespace skein::space
