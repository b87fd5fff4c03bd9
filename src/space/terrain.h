#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "world/stop_flag.h"

namespace skein::space {

/// A square of a map, or a step from one to another.
struct Square {
  int x = 0;
  int y = 0;

  friend bool operator==(Square, Square) = default;
  friend Square operator+(Square a, Square b) { return {a.x + b.x, a.y + b.y}; }
  friend Square operator-(Square a, Square b) { return {a.x - b.x, a.y - b.y}; }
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

  /// Going by `step` (1 or -1), the first place past `from` that is a wall, or where a wall alongside has just ended.
  [[nodiscard]] int next_stop(int line, int from, int step) const;

 private:
  /// The rim is one line above and below, and two words before each line.
  [[nodiscard]] ptrdiff_t word(int line, int at) const { return ((line + 1) * stride_) + (at >> 6) + 2; }

  ptrdiff_t stride_;
  std::vector<uint64_t> words_;
};

/// A map's walls, in the forms that searches want.
/// Threads: any number may read; update() runs alone.
class Terrain {
 public:
  /// All walls, until the first update.
  /// Once `stop` is raised, `update` and every search of this terrain throw Stopped.
  Terrain(int width, int height, world::StopFlag stop = {});

  /// Takes on `blocked`, a byte a square, row by row. Returns whether anything changed.
  bool update(std::span<const uint8_t> blocked);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] size_t area() const { return blocked_.size(); }
  [[nodiscard]] size_t index(Square at) const { return (static_cast<size_t>(at.y) * width_) + at.x; }
  [[nodiscard]] bool contains(Square at) const { return at.x >= 0 && at.y >= 0 && at.x < width_ && at.y < height_; }
  [[nodiscard]] bool open(Square at) const { return contains(at) && blocked_[index(at)] == 0; }
  /// The steps that can be taken from a square of the map. A diagonal needs both squares beside it open.
  [[nodiscard]] Ways ways(Square at) const { return ways_[index(at)]; }
  [[nodiscard]] const world::StopFlag& stop() const { return stop_; }
  [[nodiscard]] const WallLines& rows() const { return rows_; }
  [[nodiscard]] const WallLines& columns() const { return columns_; }

 private:
  void find_ways(int y);

  int width_;
  int height_;
  world::StopFlag stop_;
  std::vector<uint8_t> blocked_;
  std::vector<Ways> ways_;
  WallLines rows_;
  WallLines columns_;
};

}  // namespace skein::space
