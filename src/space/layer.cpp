#include "space/layer.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <tuple>

#include "platform/assert.h"
#include "world/filled_vector.h"

namespace skein::space {
namespace {

constexpr double kClosed = std::numeric_limits<double>::infinity();
constexpr size_t kMostChanges = 32768;

uint64_t next_serial() {
  static std::atomic<uint64_t> serial{0};
  return ++serial;
}

bool goes_before(const Hop& a, const Hop& b) {
  return std::tie(a.from, a.link, a.to, a.cost) < std::tie(b.from, b.link, b.to, b.cost);
}

// A link's number changes when an earlier one goes, and that is no change to the ways.
std::vector<std::tuple<Square, Square, Cost>> without_numbers(std::span<const Hop> hops) {
  std::vector<std::tuple<Square, Square, Cost>> bare;
  bare.reserve(hops.size());
  for (const Hop& hop : hops) bare.emplace_back(hop.from, hop.to, hop.cost);
  std::ranges::sort(bare);
  return bare;
}

}  // namespace

Layer::Layer(int width, int height, Body body, world::StopFlag stop)
    : body_(body), serial_(next_serial()), terrain_(width, height, stop) {
  SKEIN_ASSERT(body.side >= 1 && body.side <= kWidestBody);
  if (!body.weighed) return;
  weights_ = world::filled_vector(terrain_.area(), kClosed, stop);
  lightest_of_tile_.assign(terrain_.tiling().count(), kClosed);
}

Layer::Changed Layer::update(const Ground& ground, const std::vector<int>& tiles) {
  SKEIN_ASSERT(ground.blocked.size() == terrain_.area());
  const Tiling& tiling = terrain_.tiling();
  Changed changed;
  std::vector<double> weights;
  // A block is no wider than a tile, so it reaches only into the next ones.
  for (const int tile : side() > 1 ? tiling.with_those_before(tiles) : tiles) {
    terrain_.stop().check();
    weigh_blocks(ground, tiling.box(tile), weights);
    if (take_tile(tile, weights)) changed.tiles.push_back(tile);
  }
  if (is_weighed()) lightest_ = std::min(std::ranges::min(lightest_of_tile_), kMostWeight);
  if (ground.links != nullptr) changed.hops = take_hops(hops_of(*ground.links));
  return changed;
}

// Gives the weight of each block of the box, row by row. The heaviest square of a block is found in two passes: along
// the rows, and then down the columns. Both write over what they have finished with.
void Layer::weigh_blocks(const Ground& ground, Rect box, std::vector<double>& weights) const {
  const Rect covered{box.low, box.high + Square{side() - 1, side() - 1}};
  weights.assign(covered.area(), kClosed);
  covered.within(terrain_.box()).for_each([&](Square at) {
    const size_t square = terrain_.index(at);
    if (ground.blocked[square] == 0) weights[covered.index(at)] = is_weighed() ? ground.weight(square) : 1;
  });
  if (side() == 1) return;

  const auto heaviest = [&](size_t first, size_t stride) {
    double most = 0;
    for (int i = 0; i < side(); ++i) most = std::max(most, weights[first + (i * stride)]);
    return most;
  };
  const Rect tall{box.low, {box.high.x, covered.high.y}};
  tall.for_each([&](Square at) { weights[tall.index(at)] = heaviest(covered.index(at), 1); });
  box.for_each([&](Square at) { weights[box.index(at)] = heaviest(box.index(at), box.width()); });
}

// Returns whether any square has opened or closed.
bool Layer::take_tile(int tile, std::span<const double> weights) {
  const Rect box = terrain_.tiling().box(tile);
  std::optional<Rect> flipped;
  box.for_each([&](Square at) {
    const double weight = weights[box.index(at)];
    const bool flips = terrain_.open(at) != (weight != kClosed);
    if (flips || (is_weighed() && weights_[terrain_.index(at)] != weight)) note_change(at);
    if (is_weighed()) weights_[terrain_.index(at)] = weight;
    if (!flips) return;
    terrain_.flip(at);
    flipped = flipped ? flipped->with(at) : Rect::of(at);
  });
  if (is_weighed()) lightest_of_tile_[tile] = std::ranges::min(weights.first(box.area()));
  if (flipped) terrain_.find_ways(flipped->grown(1));
  return flipped.has_value();
}

std::vector<Hop> Layer::hops_of(const Links& links) const {
  const auto block_of = [&](int32_t square) {
    const std::div_t place = std::div(square, terrain_.width());
    return block_at({place.rem + 0.5, place.quot + 0.5});
  };
  const double unit = is_weighed() ? kWeighedUnit : static_cast<double>(kStraightCost);
  std::vector<Hop> hops;
  for (int32_t number = 0; number < std::ssize(links.list); ++number) {
    const Link& link = links.list[number];
    const std::optional<Square> from = block_of(link.from);
    const std::optional<Square> to = block_of(link.to);
    if (!from || !to || from == to || link.cost == kClosed) continue;
    SKEIN_ASSERT(link.cost >= 0 && link.cost <= kMostWeight);
    const Cost cost = static_cast<Cost>(link.cost * unit) + 1;
    hops.push_back({*from, *to, cost, link.cost, number});
    if (links.both_ways) hops.push_back({*to, *from, cost, link.cost, number});
  }
  std::ranges::sort(hops, goes_before);
  return hops;
}

// Returns whether any has come, gone or changed its cost.
bool Layer::take_hops(std::vector<Hop> hops) {
  std::vector<std::tuple<Square, Square, Cost>> differing;
  std::ranges::set_symmetric_difference(without_numbers(by_entrance_), without_numbers(hops),
                                        std::back_inserter(differing));
  for (const auto& [from, to, cost] : differing) note_change(from);

  if (!hops.empty()) is_exit_.resize(terrain_.area());
  const auto mark_ends = [&](bool are_there) {
    for (const Hop& hop : by_entrance_) {
      terrain_.set_entrance(hop.from, are_there);
      is_exit_[terrain_.index(hop.to)] = are_there;
    }
  };
  mark_ends(false);
  by_entrance_ = std::move(hops);
  mark_ends(true);
  by_exit_ = by_entrance_;
  std::ranges::sort(by_exit_, {}, &Hop::to);
  return !differing.empty();
}

void Layer::note_change(Square at) {
  if (changes_.size() == kMostChanges) {
    changes_.erase(changes_.begin(), changes_.begin() + (kMostChanges / 2));
    forgotten_ += kMostChanges / 2;
  }
  changes_.push_back(at);
}

std::optional<std::span<const Square>> Layer::changes_since(uint64_t epoch) const {
  if (epoch < forgotten_) return std::nullopt;
  return std::span(changes_).subspan(epoch - forgotten_);
}

std::optional<Square> Layer::wide_block_at(MapPoint point, Square square) const {
  const double back = (side() - 1) / 2.0;
  const Square centred{static_cast<int>(std::floor(point.x - back)), static_cast<int>(std::floor(point.y - back))};
  if (terrain_.open(centred)) return centred;

  std::optional<Square> best;
  double least = kClosed;
  Rect{square - Square{side() - 1, side() - 1}, square + Square{1, 1}}.for_each([&](Square block) {
    const double across = centre(block).x - point.x;
    const double down = centre(block).y - point.y;
    const double distance2 = (across * across) + (down * down);
    if (distance2 >= least || !terrain_.open(block)) return;
    best = block;
    least = distance2;
  });
  return best;
}

Cost Layer::least_cost(Square offset) const {
  if (!is_weighed()) return open_cost(offset);
  const int across = std::abs(offset.x);
  const int down = std::abs(offset.y);
  return (std::min(across, down) * weighed_cost(lightest_, 1)) + (std::abs(across - down) * weighed_cost(lightest_, 0));
}

std::span<const Hop> Layer::hops_from(Square at) const {
  if (!terrain_.is_entrance(at)) return {};
  return std::ranges::equal_range(by_entrance_, at, {}, &Hop::from);
}

std::span<const Hop> Layer::hops_to(Square at) const {
  if (is_exit_.empty() || !is_exit_[terrain_.index(at)]) return {};
  return std::ranges::equal_range(by_exit_, at, {}, &Hop::to);
}

}  // namespace skein::space
