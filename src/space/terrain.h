#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "world/stop_flag.h"

namespace skein::space {

/// A square of a map, or a step from one to another.
struct Square {
  int x = 0;
  int y = 0;

  friend auto operator<=>(Square, Square) = default;
  friend Square operator+(Square a, Square b) { return {a.x + b.x, a.y + b.y}; }
  friend Square operator-(Square a, Square b) { return {a.x - b.x, a.y - b.y}; }
};

/// The squares from `low` up to, and not including, `high`.
struct Rect {
  Square low;
  Square high;

  [[nodiscard]] static Rect of(Square at) { return {at, at + Square{1, 1}}; }
  [[nodiscard]] int width() const { return high.x - low.x; }
  [[nodiscard]] int height() const { return high.y - low.y; }
  [[nodiscard]] size_t area() const { return static_cast<size_t>(width()) * height(); }
  [[nodiscard]] bool contains(Square at) const {
    return at.x >= low.x && at.y >= low.y && at.x < high.x && at.y < high.y;
  }
  /// Numbers its squares row by row.
  [[nodiscard]] size_t index(Square at) const { return (static_cast<size_t>(at.y - low.y) * width()) + (at.x - low.x); }
  [[nodiscard]] Rect grown(int by) const { return {low - Square{by, by}, high + Square{by, by}}; }
  [[nodiscard]] Rect with(Square at) const {
    return {{std::min(low.x, at.x), std::min(low.y, at.y)}, {std::max(high.x, at.x + 1), std::max(high.y, at.y + 1)}};
  }
  [[nodiscard]] Rect within(Rect other) const {
    return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
            {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (int y = low.y; y < high.y; ++y)
      for (int x = low.x; x < high.x; ++x) visit(Square{x, y});
  }
};

/// A map cut into tiles, which are numbered row by row. What is worked out from a map follows changes tile by tile.
class Tiling {
 public:
  static constexpr int kSide = 32;

  Tiling(int width, int height)
      : map_{{}, {width, height}}, across_((width + kSide - 1) / kSide), down_((height + kSide - 1) / kSide) {}

  [[nodiscard]] int count() const { return across_ * down_; }
  [[nodiscard]] int tile_of(Square at) const { return (at.y / kSide * across_) + (at.x / kSide); }
  [[nodiscard]] Rect box(int tile) const {
    const Square low{tile % across_ * kSide, tile / across_ * kSide};
    return Rect{low, low + Square{kSide, kSide}}.within(map_);
  }
  /// These tiles, with those to the left of them, above them and between those two. Each comes once, in order.
  [[nodiscard]] std::vector<int> with_those_before(const std::vector<int>& tiles) const;

 private:
  Rect map_;
  int across_;
  int down_;
};

/// The eight ways, in turning order: odd ones are diagonal, and four on is the way back.
inline constexpr std::array<Square, 8> kWays{{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};

/// A set of ways: bit i is `kWays[i]`.
using Ways = uint8_t;

/// A length as a whole number, so that equal paths tie exactly. The two steps are a convergent of the root of 2, which
/// orders paths of under a billion steps just as their true lengths do.
using Cost = int64_t;
inline constexpr Cost kStraightCost = 1'311'738'121;
inline constexpr Cost kDiagonalCost = 1'855'077'841;

/// The cost of going by `offset` where nothing is in the way.
[[nodiscard]] Cost open_cost(Square offset);

/// A map's rows, or its columns, at a bit a square, inside a rim of walls.
class WallLines {
 public:
  /// All walls, at first.
  WallLines(int lines, int length);

  [[nodiscard]] bool wall(int line, int at) const { return ((words_[word(line, at)] >> (at & 63)) & 1) != 0; }
  void flip(int line, int at) { words_[word(line, at)] ^= uint64_t{1} << (at & 63); }
  /// A bit for each of 32 places, from a multiple of 32 on.
  [[nodiscard]] uint32_t walls(int line, int at) const { return words_[word(line, at)] >> (at & 63); }
  [[nodiscard]] bool marked(int line, int at) const { return ((marks_[word(line, at)] >> (at & 63)) & 1) != 0; }
  void flip_mark(int line, int at) { marks_[word(line, at)] ^= uint64_t{1} << (at & 63); }

  /// Going by `step` (1 or -1), the first place past `from` that is a wall or is marked, or where a wall alongside has
  /// just ended.
  [[nodiscard]] int next_stop(int line, int from, int step) const;

 private:
  /// The rim is one line above and below, and two words before each line.
  [[nodiscard]] ptrdiff_t word(int line, int at) const { return ((line + 1) * stride_) + (at >> 6) + 2; }

  ptrdiff_t stride_;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> marks_;
};

/// A map's walls, in the forms that searches want.
/// Threads: any number may read; a change runs alone.
class Terrain {
 public:
  /// All walls, at first. Once `stop` is raised, every search of this terrain throws Stopped.
  Terrain(int width, int height, world::StopFlag stop = {});

  /// Makes a wall of an open square, or the reverse. Call `find_ways` on the squares around it afterwards.
  void flip(Square at);
  void find_ways(Rect box);
  /// Says whether a link starts here.
  void set_entrance(Square at, bool is_one);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] size_t area() const { return ways_.size(); }
  [[nodiscard]] Rect box() const { return {{}, {width_, height_}}; }
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] size_t index(Square at) const { return (static_cast<size_t>(at.y) * width_) + at.x; }
  [[nodiscard]] bool contains(Square at) const { return at.x >= 0 && at.y >= 0 && at.x < width_ && at.y < height_; }
  [[nodiscard]] bool open(Square at) const { return contains(at) && !rows_.wall(at.y, at.x); }
  [[nodiscard]] bool is_entrance(Square at) const { return rows_.marked(at.y, at.x); }
  /// The steps that can be taken from a square of the map. A diagonal needs both squares beside it open.
  [[nodiscard]] Ways ways(Square at) const { return ways_[index(at)]; }
  [[nodiscard]] const world::StopFlag& stop() const { return stop_; }
  [[nodiscard]] const WallLines& rows() const { return rows_; }
  [[nodiscard]] const WallLines& columns() const { return columns_; }

 private:
  void find_ways(int y, int first, int end);

  int width_;
  int height_;
  world::StopFlag stop_;
  Tiling tiling_;
  std::vector<Ways> ways_;
  WallLines rows_;
  WallLines columns_;
};

}  // namespace skein::space
