#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <tuple>
#include <vector>

#include "space/navigator.h"

namespace skein::space {

inline constexpr double kNoPath = std::numeric_limits<double>::infinity();

/// The oracle: a map, and its rules as plainly as they can be said.
struct NaiveMap {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> blocked;
  std::vector<double> weights;
  Links links;
  Body body;

  [[nodiscard]] int index(Square at) const { return (at.y * width) + at.x; }
  [[nodiscard]] Square square(int index) const { return {index % width, index / width}; }
  [[nodiscard]] MapPoint centre(Square block) const {
    return {block.x + (body.side / 2.0), block.y + (body.side / 2.0)};
  }

  [[nodiscard]] double weight(Square block) const {
    if (block.x < 0 || block.y < 0 || block.x + body.side > width || block.y + body.side > height) return kNoPath;
    double most = 0;
    for (int y = block.y; y < block.y + body.side; ++y) {
      for (int x = block.x; x < block.x + body.side; ++x) {
        if (blocked[index({x, y})] != 0) return kNoPath;
        most = std::max(most, body.weighed ? weights[index({x, y})] : 1);
      }
    }
    return most;
  }
  [[nodiscard]] bool open(Square block) const { return weight(block) != kNoPath; }

  /// The length of one step by the rules, or kNoPath.
  [[nodiscard]] double step_length(Square a, Square b) const {
    const bool legal = std::abs(a.x - b.x) <= 1 && std::abs(a.y - b.y) <= 1 && open({a.x, b.y}) && open({b.x, a.y});
    return legal ? std::hypot(a.x - b.x, a.y - b.y) * (weight(a) + weight(b)) / 2 : kNoPath;
  }

  /// Dijkstra's search, out from a block. Only the layer knows the blocks at which a wide body takes links.
  [[nodiscard]] std::vector<double> lengths_from(Square start, const Layer& layer) const {
    std::vector<std::vector<std::pair<Square, double>>> leaving(blocked.size());
    for (const Link& link : links.list) {
      const auto from = layer.block_at({square(link.from).x + 0.5, square(link.from).y + 0.5});
      const auto to = layer.block_at({square(link.to).x + 0.5, square(link.to).y + 0.5});
      if (from && to) leaving[index(*from)].emplace_back(*to, link.cost);
      if (from && to && links.both_ways) leaving[index(*to)].emplace_back(*from, link.cost);
    }
    std::vector<double> lengths(blocked.size(), kNoPath);
    std::set<std::pair<double, Square>> frontier;
    const auto offer = [&](Square at, double length) {
      if (length == kNoPath || length >= lengths[index(at)]) return;
      lengths[index(at)] = length;
      frontier.emplace(length, at);
    };
    if (open(start)) offer(start, 0);
    while (!frontier.empty()) {
      const auto [length, at] = frontier.extract(frontier.begin()).value();
      if (length > lengths[index(at)]) continue;
      for (const Square way : kWays) offer(at + way, length + step_length(at, at + way));
      for (const auto& [to, cost] : leaving[index(at)]) offer(to, length + cost);
    }
    return lengths;
  }
};

/// A navigator with a cache of its own.
struct Guide {
  explicit Guide(const NaiveMap& map, size_t budget = FlowCache::kDefaultBudget, world::StopFlag stop = {})
      : cache(budget), navigator(map.width, map.height, map.body, cache, stop) {
    std::vector<int> tiles(Tiling(map.width, map.height).count());
    std::iota(tiles.begin(), tiles.end(), 0);
    update(map, tiles);
  }

  void update(const NaiveMap& map, const std::vector<int>& tiles) {
    navigator.update({map.blocked, [&](size_t square) { return map.weights[square]; }, &map.links}, tiles);
  }
  void update(const NaiveMap& map, Square changed) {
    update(map, std::vector{Tiling(map.width, map.height).tile_of(changed)});
  }

  FlowCache cache;
  Navigator navigator;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(int limit) { return static_cast<int>(engine_() % limit); }
  Square square(const NaiveMap& map) { return {below(map.width), below(map.height)}; }
  double weight() { return std::array{0.0, 0.3, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.5, 40.0}.at(below(10)); }
  Link link(const NaiveMap& map) {
    return {map.index(square(map)), map.index(square(map)), std::array{0.0, 1.0, 7.5, 30.0, kNoPath}.at(below(5))};
  }

  NaiveMap map(int width, int height, int percent_walls, Body body = {}, int links = 0) {
    NaiveMap made{width, height, {}, {}, {{}, below(2) == 0}, body};
    for (int i = 0; i < width * height; ++i) {
      made.blocked.push_back(below(100) < percent_walls ? 1 : 0);
      made.weights.push_back(weight());
    }
    for (int i = 0; i < links; ++i) made.links.list.push_back(link(made));
    return made;
  }

  /// Changes a wall, a weight or a link, and gives the only square that may have changed.
  Square change(NaiveMap& map) {
    const Square at = square(map);
    std::vector<Link>& links = map.links.list;
    const int what = below(4);
    if (what == 0 && !links.empty()) {
      links.erase(links.begin() + below(static_cast<int>(links.size())));
      links.push_back(link(map));
    } else if (what == 1 && map.body.weighed) {
      map.weights[map.index(at)] = below(4) == 0 ? kNoPath : weight();
    } else {
      map.blocked[map.index(at)] ^= 1U;
    }
    return at;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace skein::space
