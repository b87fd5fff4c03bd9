#pragma once

#include <bit>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "space/link.h"
#include "space/terrain.h"

namespace skein::space {

inline constexpr Cost kUnreached = std::numeric_limits<Cost>::max();
/// A way that costs more counts as none. Any step can be added to it without overflow.
inline constexpr Cost kMostCost = kUnreached / 2;
/// The most that a square may weigh, or a link cost, short of infinity.
inline constexpr double kMostWeight = 1e6;
/// The most squares across a unit.
inline constexpr int kWidestBody = Tiling::kSide;

/// A point on a map, whose squares are 1 wide.
struct MapPoint {
  double x = 0;
  double y = 0;
};

/// What sets one sort of unit's ways apart from another's.
struct Body {
  int side = 1;  ///< It takes up a block of so many squares each way.
  bool weighed = false;
};

/// A map as it is now. Squares are numbered row by row.
struct Ground {
  std::span<const uint8_t> blocked;
  std::function<double(size_t)> weight;  ///< Only for a body that is weighed. Infinity closes a square.
  const Links* links = nullptr;
};

/// One direction of an open link.
struct Hop {
  Square from;
  Square to;
  Cost cost;  ///< Never 0, so that no cheapest way can go round in a circle.
  double length;
  int32_t link;
};

/// A map as one body finds it. A square of the layer is the block that has that square at its top left. It is open if
/// the whole block is, and weighs as much as the heaviest square in it.
/// Threads: any number may read; update() runs alone.
class Layer {
 public:
  /// All walls, until the first update.
  Layer(int width, int height, Body body = {}, world::StopFlag stop = {});

  struct Changed {
    std::vector<int> tiles;  ///< Those in which a square has opened or closed.
    bool hops = false;
  };
  /// Takes on the links, and the squares of `tiles`, which must include all that have changed.
  /// If it throws, the layer must not be used again.
  Changed update(const Ground& ground, const std::vector<int>& tiles);

  /// No two layers of a process have the same.
  [[nodiscard]] uint64_t serial() const { return serial_; }
  /// Rises with every change.
  [[nodiscard]] uint64_t epoch() const { return forgotten_ + changes_.size(); }
  /// The squares whose walls, weights or links out have changed since then; nothing if that is too long ago.
  [[nodiscard]] std::optional<std::span<const Square>> changes_since(uint64_t epoch) const;

  [[nodiscard]] const Terrain& terrain() const { return terrain_; }
  [[nodiscard]] int side() const { return body_.side; }
  [[nodiscard]] bool is_weighed() const { return body_.weighed; }
  [[nodiscard]] MapPoint centre(Square block) const { return {block.x + (side() / 2.0), block.y + (side() / 2.0)}; }
  /// Of the open blocks that cover a point's square, the one whose centre is nearest to the point.
  [[nodiscard]] std::optional<Square> block_at(MapPoint point) const {
    const bool inside = point.x >= 0 && point.y >= 0 && point.x < terrain_.width() && point.y < terrain_.height();
    if (!inside) return std::nullopt;
    const Square square{static_cast<int>(point.x), static_cast<int>(point.y)};
    if (side() > 1) return wide_block_at(point, square);
    return terrain_.open(square) ? std::optional(square) : std::nullopt;
  }

  [[nodiscard]] double mean_weight(Square a, Square b) const {
    return (weights_[terrain_.index(a)] + weights_[terrain_.index(b)]) / 2;
  }
  /// No walk by `offset` costs less.
  [[nodiscard]] Cost least_cost(Square offset) const;
  /// Calls `visit(way, next, cost)` for each step from a square. The step back is there too, and costs the same.
  template <class Visit>
  void for_each_step(Square at, Visit visit) const {
    for (Ways ways = terrain_.ways(at); ways != 0; ways &= ways - 1) {
      const int way = std::countr_zero(ways);
      const Square next = at + kWays[way];
      const Cost plain = way % 2 == 0 ? kStraightCost : kDiagonalCost;
      visit(way, next, is_weighed() ? weighed_cost(mean_weight(at, next), way) : plain);
    }
  }

  [[nodiscard]] std::span<const Hop> hops() const { return by_entrance_; }
  /// In the order of their links.
  [[nodiscard]] std::span<const Hop> hops_from(Square at) const;
  [[nodiscard]] std::span<const Hop> hops_to(Square at) const;

 private:
  /// What a straight step of weight 1 costs where squares are weighed. It is less than kStraightCost, to leave room.
  static constexpr double kWeighedUnit = 1 << 24;

  [[nodiscard]] static Cost weighed_cost(double weight, int way) {
    const double unit = way % 2 == 0 ? kWeighedUnit : kWeighedUnit * std::numbers::sqrt2;
    return static_cast<Cost>(weight * unit) + 1;
  }
  [[nodiscard]] std::optional<Square> wide_block_at(MapPoint point, Square square) const;
  void weigh_blocks(const Ground& ground, Rect box, std::vector<double>& weights) const;
  bool take_tile(int tile, std::span<const double> weights);
  [[nodiscard]] std::vector<Hop> hops_of(const Links& links) const;
  bool take_hops(std::vector<Hop> hops);
  void note_change(Square at);

  Body body_;
  uint64_t serial_;
  Terrain terrain_;
  std::vector<double> weights_;
  std::vector<double> lightest_of_tile_;
  double lightest_ = 0;
  std::vector<Hop> by_entrance_;
  std::vector<Hop> by_exit_;
  std::vector<bool> is_exit_;  ///< Empty until there is a link.
  std::vector<Square> changes_;
  uint64_t forgotten_ = 0;  ///< How many changes came before those.
};

}  // namespace skein::space
