#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "space/layer.h"

namespace skein::space {

/// Which squares of a layer can be reached from which. A region is all that can be walked to from a square, and links
/// lead from one region to another.
/// Threads: any number may ask; update() runs alone.
class Regions {
 public:
  /// The layer must be all walls, and outlive this.
  explicit Regions(const Layer& layer);

  /// Follows an update of the layer. If it throws, it must not be used again.
  void update(const Layer::Changed& changed);

  /// The region of an open square. Its number means nothing after the next update.
  [[nodiscard]] int32_t of(Square at) const;
  [[nodiscard]] bool reaches(int32_t from, int32_t to) const { return from == to || reaches_by_links(from, to); }
  /// Of the blocks that can be reached from a region, all those whose centres are nearest to that of a square, in
  /// order. The square may be off the map.
  [[nodiscard]] std::vector<Square> nearest(int32_t from, Square target) const;

 private:
  /// Pairs of a tile's own part and one that it touches, in the tile to the right and in that below.
  using Joins = std::array<std::vector<std::pair<uint16_t, uint16_t>>, 2>;
  /// A run is a stretch of open squares in one row of a tile. A part is the runs that are joined within the tile.
  struct Tile {
    std::array<uint32_t, Tiling::kSide> run_starts{};  ///< By row, a bit for each square.
    std::array<uint16_t, Tiling::kSide> runs_before{};
    std::vector<uint16_t> part_of_run;
    int32_t parts = 0;
    int32_t parts_before = 0;  ///< In all earlier tiles.
    Joins joins;

    [[nodiscard]] int run_at(Square at) const;
    [[nodiscard]] uint16_t part_at(Square at) const { return parts == 1 ? 0 : part_of_run[run_at(at)]; }
  };
  /// A region in which a link starts or ends.
  struct Stop {
    std::vector<int32_t> next;  ///< The stops that its links lead to.
    std::atomic<bool> is_explored{false};
    std::vector<bool> reached;  ///< By stop, once it is explored.
  };
  static constexpr int32_t kNoStop = -1;

  void find_parts(int number);
  [[nodiscard]] Joins find_joins(int number) const;
  void join_parts();
  void find_stops();
  [[nodiscard]] bool reaches_by_links(int32_t from, int32_t to) const;
  void explore(int32_t first) const;

  const Layer& layer_;
  std::vector<Tile> tiles_;
  std::vector<int32_t> region_of_part_;
  std::vector<int32_t> stop_of_region_;
  mutable std::deque<Stop> stops_;
  mutable std::mutex exploring_;
};

}  // namespace skein::space
