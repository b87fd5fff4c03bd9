// Jump point search (Harabor and Grastien): A* over only those squares where a shortest path may have to turn.
//
// On open ground many paths tie, and it is enough to follow those that take their diagonal steps first. Such a path
// turns only just past the corner of a wall. So from each square the search jumps straight on until a wall alongside
// ends, or diagonally until a straight jump from there would find something, and only those squares enter the heap.
// A jump also stops where a link starts. Where squares are weighed few paths tie, so there it is plain A*.
//
// Why the choice among equal paths is stable: costs are whole numbers, the heap's order is total, and a square keeps
// the first parent that reached it at its best cost.
#include "space/shortest_path.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numbers>
#include <queue>
#include <tuple>

#include "world/number_map.h"

namespace skein::space {
namespace {

constexpr int kEighthRight = 1;  // Turns, as they are added to the number of a way.
constexpr int kEighthLeft = 7;

int sign(int value) { return std::clamp(value, -1, 1); }
Square step_along(Square offset) { return {sign(offset.x), sign(offset.y)}; }
Ways only(int way) { return static_cast<Ways>(1U << (way & 7)); }

class Search {
 public:
  Search(const Layer& layer, Square goal)
      : layer_(layer), terrain_(layer.terrain()), goal_(goal), visits_(terrain_.stop()) {
    for (const Hop& hop : layer.hops())
      least_by_link_ = std::min(least_by_link_, hop.cost + layer.least_cost(goal - hop.to));
  }

  std::optional<Path> from(Square start) {
    reach(start, start, 0);
    while (!frontier_.empty()) {
      terrain_.stop().check();
      const auto [estimate, remaining, x, y] = frontier_.top();
      frontier_.pop();
      const Square at{x, y};
      const Visit visit = visits_.at(terrain_.index(at));
      if (visit.cost + remaining < estimate) continue;  // It has been reached more cheaply since.
      if (at == goal_) return trace_back(start);
      go_on_from(at, visit);
    }
    return std::nullopt;
  }

 private:
  struct Visit {
    Cost cost;
    Square parent;
    const Hop* hop;  ///< Null if it walked here.
  };
  /// The estimate, what remains of it, x and y: a total order, so no tie is left to the heap.
  using Candidate = std::tuple<Cost, Cost, int, int>;

  void go_on_from(Square at, const Visit& visit) {
    for (const Hop& hop : layer_.hops_from(at)) reach(hop.to, at, visit.cost + hop.cost, &hop);
    if (layer_.is_weighed()) {
      layer_.for_each_step(at, [&](int /*way*/, Square next, Cost step) { reach(next, at, visit.cost + step); });
      return;
    }
    for (Ways ways = visit.hop != nullptr ? terrain_.ways(at) : ways_on(at, visit.parent); ways != 0;
         ways &= ways - 1) {
      const int way = std::countr_zero(ways);
      const auto next = way % 2 == 0 ? jump_straight(at, kWays[way]) : jump_diagonal(at, way);
      if (next) reach(*next, at, visit.cost + open_cost(*next - at));
    }
  }

  void reach(Square at, Square parent, Cost cost, const Hop* hop = nullptr) {
    if (cost > kMostCost) return;
    const auto [visit, is_new] = visits_.find_or_add(terrain_.index(at));
    if (!is_new && visit.cost <= cost) return;
    visit = {cost, parent, hop};
    const Cost remaining = std::min(layer_.least_cost(goal_ - at), least_by_link_);
    frontier_.emplace(cost + remaining, remaining, at.x, at.y);
  }

  // The ways that lead somewhere which the parent could not have reached as cheaply without coming here.
  [[nodiscard]] Ways ways_on(Square at, Square parent) const {
    if (at == parent) return terrain_.ways(at);
    const Square step = step_along(at - parent);
    const int way = static_cast<int>(std::ranges::find(kWays, step) - kWays.begin());
    Ways ways = only(way);
    for (const int turn : {kEighthRight, kEighthLeft}) {
      if (way % 2 == 1) {
        ways |= only(way + turn);
        continue;
      }
      const int sideways = (way + (2 * turn)) % 8;
      const bool passed_a_corner = !terrain_.open(at - step + kWays[sideways]);
      if (passed_a_corner) ways |= only(way + turn) | only(sideways);
    }
    return ways & terrain_.ways(at);
  }

  [[nodiscard]] std::optional<Square> jump_straight(Square at, Square step) const {
    const Square stop = step.y == 0 ? Square{terrain_.rows().next_stop(at.y, at.x, step.x), at.y}
                                    : Square{at.x, terrain_.columns().next_stop(at.x, at.y, step.y)};
    const bool passes_goal = step_along(goal_ - at) == step && step_along(stop - goal_) == step;
    if (passes_goal) return goal_;
    return terrain_.open(stop) ? std::optional(stop) : std::nullopt;
  }

  [[nodiscard]] std::optional<Square> jump_diagonal(Square at, int way) const {
    const Square step = kWays[way];
    while ((terrain_.ways(at) & only(way)) != 0) {
      at = at + step;
      if (at == goal_ || terrain_.is_entrance(at)) return at;
      if (jump_straight(at, {step.x, 0}) || jump_straight(at, {0, step.y})) return at;
    }
    return std::nullopt;
  }

  [[nodiscard]] Path trace_back(Square start) const {
    Path path;
    path.squares = {goal_};
    path.cost = visits_.at(terrain_.index(goal_)).cost;
    int straights = 0;
    int diagonals = 0;
    for (Square at = goal_; at != start;) {
      const Visit& visit = visits_.at(terrain_.index(at));
      if (visit.hop != nullptr) {
        path.jumps.push_back({path.squares.size(), visit.hop->link});
        path.length += visit.hop->length;
        at = visit.parent;
        path.squares.push_back(at);
        continue;
      }
      const Square step = step_along(visit.parent - at);
      const bool is_diagonal = step.x != 0 && step.y != 0;
      int& steps = is_diagonal ? diagonals : straights;
      while (at != visit.parent) {
        if (layer_.is_weighed())
          path.length += layer_.mean_weight(at, at + step) * (is_diagonal ? std::numbers::sqrt2 : 1);
        at = at + step;
        path.squares.push_back(at);
        ++steps;
      }
    }
    if (!layer_.is_weighed()) path.length += straights + (diagonals * std::numbers::sqrt2);

    std::ranges::reverse(path.squares);
    std::ranges::reverse(path.jumps);
    for (Path::Jump& jump : path.jumps) jump.after = path.squares.size() - 1 - jump.after;
    return path;
  }

  const Layer& layer_;
  const Terrain& terrain_;
  Square goal_;
  Cost least_by_link_ = kUnreached;  ///< No way to the goal that takes a link costs less.
  world::NumberMap<Visit> visits_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> frontier_;
};

}  // namespace

std::optional<Path> shortest_path(const Layer& layer, Square from, Square to) {
  if (!layer.terrain().open(from) || !layer.terrain().open(to)) return std::nullopt;
  return Search(layer, to).from(from);
}

}  // namespace skein::space
