#include "space/terrain.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace skein::space {

Cost open_cost(Square offset) {
  const int across = std::abs(offset.x);
  const int down = std::abs(offset.y);
  return (std::min(across, down) * kDiagonalCost) + (std::abs(across - down) * kStraightCost);
}

std::vector<int> Tiling::with_those_before(const std::vector<int>& tiles) const {
  std::vector<int> all = tiles;
  for (const int tile : tiles) {
    const bool has_left = tile % across_ > 0;
    const bool has_above = tile >= across_;
    if (has_left) all.push_back(tile - 1);
    if (has_above) all.push_back(tile - across_);
    if (has_left && has_above) all.push_back(tile - across_ - 1);
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

// A scan reads one word beyond the one that it stops in, so a line has spare words at both ends.
WallLines::WallLines(int lines, int length)
    : stride_((length / 64) + 4), words_((lines + 2) * stride_, ~uint64_t{0}), marks_(words_.size()) {}

// Looks at 64 squares at a time. The rim makes sure that it ends.
int WallLines::next_stop(int line, int from, int step) const {
  const auto walls_ended = [&](ptrdiff_t w) {
    const uint64_t one_back = step > 0 ? (words_[w] << 1) | (words_[w - 1] >> 63)  //
                                       : (words_[w] >> 1) | (words_[w + 1] << 63);
    return one_back & ~words_[w];
  };
  const int first = from + step;
  uint64_t ahead = step > 0 ? ~uint64_t{0} << (first & 63) : ~uint64_t{0} >> (63 - (first & 63));
  for (int base = first & ~63;; base += 64 * step) {
    const ptrdiff_t w = word(line, base);
    const uint64_t stops = (words_[w] | marks_[w] | walls_ended(w - stride_) | walls_ended(w + stride_)) & ahead;
    if (stops != 0) return base + (step > 0 ? std::countr_zero(stops) : 63 - std::countl_zero(stops));
    ahead = ~uint64_t{0};
  }
}

Terrain::Terrain(int width, int height, world::StopFlag stop)
    : width_(width),
      height_(height),
      stop_(stop),
      tiling_(width, height),
      ways_(static_cast<size_t>(width) * height),
      rows_(height, width),
      columns_(width, height) {}

void Terrain::flip(Square at) {
  rows_.flip(at.y, at.x);
  columns_.flip(at.x, at.y);
}

void Terrain::set_entrance(Square at, bool is_one) {
  if (is_entrance(at) == is_one) return;
  rows_.flip_mark(at.y, at.x);
  columns_.flip_mark(at.x, at.y);
}

void Terrain::find_ways(Rect box) {
  const Rect inside = box.within(this->box());
  for (int y = inside.low.y; y < inside.high.y; ++y) find_ways(y, inside.low.x, inside.high.x);
}

void Terrain::find_ways(int y, int first, int end) {
  // Which of three squares in a column are open.
  constexpr unsigned kAbove = 1;
  constexpr unsigned kLevel = 2;
  constexpr unsigned kBelow = 4;
  const auto open_in = [&](int x) {
    return (rows_.wall(y - 1, x) ? 0 : kAbove) | (rows_.wall(y, x) ? 0 : kLevel) | (rows_.wall(y + 1, x) ? 0 : kBelow);
  };
  const auto way_if = [](int way, unsigned open, unsigned needed) {
    return (open & needed) == needed ? 1U << way : 0U;
  };

  unsigned left = open_in(first - 1);
  unsigned here = open_in(first);
  for (int x = first; x < end; ++x) {
    const unsigned right = open_in(x + 1);
    unsigned ways = way_if(0, here & right, kLevel);
    ways |= way_if(1, here & right, kLevel | kBelow);
    ways |= way_if(2, here, kLevel | kBelow);
    ways |= way_if(3, here & left, kLevel | kBelow);
    ways |= way_if(4, here & left, kLevel);
    ways |= way_if(5, here & left, kLevel | kAbove);
    ways |= way_if(6, here, kLevel | kAbove);
    ways |= way_if(7, here & right, kLevel | kAbove);
    ways_[index({x, y})] = ways;
    left = here;
    here = right;
  }
}

}  // namespace skein::space
