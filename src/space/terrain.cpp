#include "space/terrain.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <stdexcept>

namespace skein::space {

Cost open_cost(Square offset) {
  const int across = std::abs(offset.x);
  const int down = std::abs(offset.y);
  return (std::min(across, down) * kDiagonalCost) + (std::abs(across - down) * kStraightCost);
}

// A scan reads one word beyond the one that it stops in, so a line has spare words at both ends.
WallLines::WallLines(int lines, int length) : stride_((length / 64) + 4), words_((lines + 2) * stride_, ~uint64_t{0}) {}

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
    const uint64_t stops = (words_[w] | walls_ended(w - stride_) | walls_ended(w + stride_)) & ahead;
    if (stops != 0) return base + (step > 0 ? std::countr_zero(stops) : 63 - std::countl_zero(stops));
    ahead = ~uint64_t{0};
  }
}

Terrain::Terrain(int width, int height, world::StopFlag stop)
    : width_(width),
      height_(height),
      stop_(stop),
      blocked_(static_cast<size_t>(width) * height, 1),
      ways_(blocked_.size()),
      rows_(height, width),
      columns_(width, height) {}

bool Terrain::update(std::span<const uint8_t> blocked) {
  if (blocked.size() != area()) throw std::logic_error("a map's walls do not match its size");
  std::vector<int> changed;
  for (int y = 0; y < height_; ++y) {
    const auto now = blocked.subspan(index({0, y}), width_);
    const auto before = std::span(blocked_).subspan(index({0, y}), width_);
    if (std::equal(now.begin(), now.end(), before.begin())) continue;
    stop_.check();
    changed.push_back(y);
    for (int x = 0; x < width_; ++x) {
      if ((now[x] == 0) != (before[x] == 0)) {
        rows_.flip(y, x);
        columns_.flip(x, y);
      }
      before[x] = now[x];
    }
  }

  // A row's ways depend on the rows on either side of it.
  int done = 0;
  for (const int y : changed) {
    stop_.check();
    const int end = std::min(y + 2, height_);
    for (int row = std::max(done, y - 1); row < end; ++row) find_ways(row);
    done = end;
  }
  return !changed.empty();
}

void Terrain::find_ways(int y) {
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

  unsigned left = 0;
  unsigned here = open_in(0);
  for (int x = 0; x < width_; ++x) {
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
