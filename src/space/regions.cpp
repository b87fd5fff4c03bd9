// Regions are found on two levels, so that a change costs one tile and at most a pass over the list of tiles, and never
// a pass over the squares. A diagonal step needs the squares beside it open, so only straight steps need be looked at.
#include "space/regions.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <queue>

#include "platform/assert.h"

namespace skein::space {
namespace {

/// Numbers in sets that can be joined. A set goes by its lowest.
class Sets {
 public:
  explicit Sets(int32_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int32_t find(int32_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }
  void join(int32_t a, int32_t b) {
    const int32_t first = find(a);
    const int32_t second = find(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<int32_t> parents_;
};

constexpr int kSide = Tiling::kSide;
constexpr std::array<Square, 2> kOnward{{{1, 0}, {0, 1}}};

uint32_t starts_of_runs(uint32_t bits) { return bits & ~(bits << 1U); }

}  // namespace

Regions::Regions(const Layer& layer) : layer_(layer), tiles_(layer.terrain().tiling().count()) {}

int Regions::Tile::run_at(Square at) const {
  const int row = at.y % kSide;
  const uint32_t up_to_here = run_starts[row] << (kSide - 1 - (at.x % kSide));
  return runs_before[row] + std::popcount(up_to_here) - 1;
}

void Regions::update(const Layer::Changed& changed) {
  const Terrain& terrain = layer_.terrain();
  bool must_join = false;
  for (const int tile : changed.tiles) {
    terrain.stop().check();
    const int32_t parts = tiles_[tile].parts;
    find_parts(tile);
    must_join = must_join || tiles_[tile].parts != parts;
  }
  for (const int tile : terrain.tiling().with_those_before(changed.tiles)) {
    const Joins joins = find_joins(tile);
    must_join = must_join || tiles_[tile].joins != joins;
    tiles_[tile].joins = joins;
  }
  if (must_join) join_parts();
  if (!changed.tiles.empty() || changed.hops) find_stops();
}

void Regions::find_parts(int number) {
  const Rect box = layer_.terrain().tiling().box(number);
  const auto open_in = [&](int y) { return ~layer_.terrain().rows().walls(y, box.low.x); };
  Tile& tile = tiles_[number];
  int runs = 0;
  for (int y = box.low.y; y < box.high.y; ++y) {
    tile.run_starts[y % kSide] = starts_of_runs(open_in(y));
    tile.runs_before[y % kSide] = runs;
    runs += std::popcount(tile.run_starts[y % kSide]);
  }

  Sets sets(runs);
  for (int y = box.low.y + 1; y < box.high.y; ++y) {
    for (uint32_t meetings = starts_of_runs(open_in(y) & open_in(y - 1)); meetings != 0; meetings &= meetings - 1) {
      const int x = std::countr_zero(meetings);
      sets.join(tile.run_at({x, y}), tile.run_at({x, y - 1}));
    }
  }

  tile.parts = 0;
  tile.part_of_run.resize(runs);
  for (int run = 0; run < runs; ++run) {
    if (sets.find(run) != run) continue;
    tile.part_of_run[run] = tile.parts;
    ++tile.parts;
  }
  for (int run = 0; run < runs; ++run) tile.part_of_run[run] = tile.part_of_run[sets.find(run)];
}

Regions::Joins Regions::find_joins(int number) const {
  const Terrain& terrain = layer_.terrain();
  const Rect box = terrain.tiling().box(number);
  const std::array<Rect, 2> edges{{{{box.high.x - 1, box.low.y}, box.high}, {{box.low.x, box.high.y - 1}, box.high}}};
  const Tile& tile = tiles_[number];
  Joins found;
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    auto& joins = found[edge];
    edges[edge].for_each([&](Square at) {
      const Square beyond = at + kOnward[edge];
      if (!terrain.open(at) || !terrain.open(beyond)) return;
      const std::pair join(tile.part_at(at), tiles_[terrain.tiling().tile_of(beyond)].part_at(beyond));
      if (joins.empty() || joins.back() != join) joins.push_back(join);
    });
  }
  return found;
}

void Regions::join_parts() {
  int32_t parts = 0;
  for (Tile& tile : tiles_) {
    tile.parts_before = parts;
    parts += tile.parts;
  }

  const std::array<int, 2> onward{1, layer_.terrain().tiling().tile_of({0, kSide})};
  Sets sets(parts);
  for (size_t number = 0; number < tiles_.size(); ++number) {
    const Tile& tile = tiles_[number];
    for (size_t edge = 0; edge < onward.size(); ++edge) {
      for (const auto& [own, other] : tile.joins[edge])
        sets.join(tile.parts_before + own, tiles_[number + onward[edge]].parts_before + other);
    }
  }
  region_of_part_.resize(parts);
  for (int32_t part = 0; part < parts; ++part) region_of_part_[part] = sets.find(part);
}

void Regions::find_stops() {
  stops_.clear();
  stop_of_region_.assign(layer_.hops().empty() ? 0 : region_of_part_.size(), kNoStop);
  const auto stop_at = [&](Square at) {
    int32_t& stop = stop_of_region_[of(at)];
    if (stop == kNoStop) {
      stop = static_cast<int32_t>(stops_.size());
      stops_.emplace_back();
    }
    return stop;
  };
  for (const Hop& hop : layer_.hops()) {
    const int32_t from = stop_at(hop.from);
    const int32_t to = stop_at(hop.to);
    if (from != to) stops_[from].next.push_back(to);
  }
}

int32_t Regions::of(Square at) const {
  SKEIN_ASSERT(layer_.terrain().open(at));
  const Tile& tile = tiles_[layer_.terrain().tiling().tile_of(at)];
  return region_of_part_[tile.parts_before + tile.part_at(at)];
}

bool Regions::reaches_by_links(int32_t from, int32_t to) const {
  if (stops_.empty()) return false;
  const int32_t first = stop_of_region_[from];
  const int32_t last = stop_of_region_[to];
  if (first == kNoStop || last == kNoStop) return false;
  if (!stops_[first].is_explored) explore(first);
  return stops_[first].reached[last];
}

void Regions::explore(int32_t first) const {
  const std::scoped_lock lock(exploring_);
  Stop& start = stops_[first];
  if (start.is_explored) return;
  start.reached.assign(stops_.size(), false);
  std::vector<int32_t> waiting{first};
  while (!waiting.empty()) {
    const int32_t stop = waiting.back();
    waiting.pop_back();
    for (const int32_t next : stops_[stop].next) {
      if (!start.reached[next]) waiting.push_back(next);
      start.reached[next] = true;
    }
  }
  start.is_explored = true;
}

// Looks through the tiles that can be reached, nearest first, until the next is further than the best so far.
// Lengths are in half squares, which makes them whole.
std::vector<Square> Regions::nearest(int32_t from, Square target) const {
  const Terrain& terrain = layer_.terrain();
  const auto distance2 = [&](Square block) {
    const int64_t across = (2 * int64_t{block.x - target.x}) + layer_.side() - 1;
    const int64_t down = (2 * int64_t{block.y - target.y}) + layer_.side() - 1;
    return (across * across) + (down * down);
  };
  const Square centred = target - Square{layer_.side() / 2, layer_.side() / 2};

  std::vector<std::pair<int64_t, int>> candidates;
  for (int number = 0; number < std::ssize(tiles_); ++number) {
    const auto parts = std::span(region_of_part_).subspan(tiles_[number].parts_before, tiles_[number].parts);
    if (std::ranges::none_of(parts, [&](int32_t region) { return reaches(from, region); })) continue;
    const Rect box = terrain.tiling().box(number);
    const Square closest{std::clamp(centred.x, box.low.x, box.high.x - 1),
                         std::clamp(centred.y, box.low.y, box.high.y - 1)};
    candidates.emplace_back(distance2(closest), number);
  }

  std::vector<Square> best;
  int64_t least = std::numeric_limits<int64_t>::max();
  for (std::priority_queue queue(std::greater<>(), std::move(candidates)); !queue.empty(); queue.pop()) {
    if (queue.top().first > least) break;
    terrain.tiling().box(queue.top().second).for_each([&](Square block) {
      if (distance2(block) > least || !terrain.open(block) || !reaches(from, of(block))) return;
      if (distance2(block) < least) best.clear();
      least = distance2(block);
      best.push_back(block);
    });
  }
  std::ranges::sort(best);
  return best;
}

}  // namespace skein::space
