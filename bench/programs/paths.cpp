// Solves every problem of one Moving AI map, and times paths and flow fields beside a textbook A*.
#include <fmt/core.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <fstream>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <queue>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "data/text_file.h"
#include "space/flow_field.h"
#include "space/map_file.h"
#include "space/shortest_path.h"

namespace {

using namespace skein::space;

constexpr double kListedError = 0.006;  // The files give lengths to only so many places.

struct Problem {
  Square from;
  Square to;
  double length = 0;
};

std::vector<Problem> read_problems(const std::string& path) {
  std::ifstream file(path);
  std::string skipped;
  std::getline(file, skipped);
  std::vector<Problem> all;
  while (true) {
    Problem problem;
    file >> skipped >> skipped >> skipped >> skipped;  // Its bucket, and the map's name, width and height.
    file >> problem.from.x >> problem.from.y >> problem.to.x >> problem.to.y >> problem.length;
    if (!file) return all;
    all.push_back(problem);
  }
}

double by_a_star(const Layer& layer, const Problem& problem) {
  const Terrain& terrain = layer.terrain();
  using Entry = std::tuple<Cost, Cost, int, int>;
  std::vector<Cost> costs(terrain.area(), std::numeric_limits<Cost>::max());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  const auto reach = [&](Square at, Cost cost) {
    if (cost >= costs[terrain.index(at)]) return;
    costs[terrain.index(at)] = cost;
    frontier.emplace(cost + open_cost(problem.to - at), -cost, at.x, at.y);
  };
  reach(problem.from, 0);
  while (!frontier.empty()) {
    const auto [estimate, negated, x, y] = frontier.top();
    frontier.pop();
    const Square at{x, y};
    if (at == problem.to) return static_cast<double>(estimate) / kStraightCost;
    if (-negated > costs[terrain.index(at)]) continue;
    for (unsigned way = 0; way < kWays.size(); ++way) {
      if ((terrain.ways(at) >> way & 1U) != 0) reach(at + kWays[way], open_cost(kWays[way]) - negated);
    }
  }
  return -1;
}

double by_flow_field(const Layer& layer, const Problem& problem) {
  const FlowField field(layer, {&problem.to, 1}, FlowField::kWholeMap);
  Cost cost = 0;
  for (Square at = problem.from; field.ways(at) != 0;) {
    const Square step = kWays[std::countr_zero(field.ways(at))];
    cost += open_cost(step);
    at = at + step;
  }
  return static_cast<double>(cost) / kStraightCost;
}

double by_path(const Layer& layer, const Problem& problem) {
  const std::optional<Path> path = shortest_path(layer, problem.from, problem.to);
  return path ? path->length : -1;
}

void run(const std::string& file) {
  const MapFile map = read_map(file, skein::read_file(file));
  Layer layer(map.width, map.height);
  std::vector<int> tiles(layer.terrain().tiling().count());
  std::iota(tiles.begin(), tiles.end(), 0);
  layer.update({map.blocked, {}, nullptr}, tiles);
  const std::vector<Problem> problems = read_problems(file + ".scen");
  int wrong = 0;
  const auto mean_ms = [&](double (*solve)(const Layer&, const Problem&), size_t stride) {
    const auto begun = std::chrono::steady_clock::now();
    double solved = 0;
    for (size_t i = 0; i < problems.size(); i += stride) {
      if (std::abs(solve(layer, problems[i]) - problems[i].length) > kListedError) ++wrong;
      ++solved;
    }
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - begun).count() / solved;
  };
  constexpr size_t kSample = 40;
  fmt::print("side={} problems={} path_ms={} field_ms={} a_star_ms={}", map.width, problems.size(), mean_ms(by_path, 1),
             mean_ms(by_flow_field, kSample), mean_ms(by_a_star, kSample));
  fmt::print(" wrong={}\n", wrong);
}

}  // namespace

int main(int count, char** words) try {
  for (const char* file : std::span(words, count).subspan(1)) run(file);
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 1;
}
