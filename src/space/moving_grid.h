#pragma once

#include <span>
#include <vector>

#include "space/points.h"
#include "world/stop_flag.h"

namespace skein::space {

/// Finds candidates near a point while agents move one at a time. Each cell keeps its agents' positions as floats, in
/// blocks that are sifted a vector at a time. A world with more cells than agents is folded onto a smaller one, so
/// memory follows the agents.
/// Order:    none; callers sort by id.
/// Threads:  any number may call `find`; the rest run alone.
/// Lifetime: it keeps a pointer to the points' space.
class MovingGrid {
 public:
  struct Found {
    std::span<int32_t> rows;
    size_t blocks;  ///< How many were sifted, which is what the search cost.
  };

  /// Any radius can be asked for, and those near this one are the quickest.
  /// If it throws Stopped, it must be built again before it is asked.
  void build(const Points& points, double radius, const world::StopFlag& stop = {});
  /// Call it when a row has moved or is new. A row whose position is NaN is nowhere.
  void update(const Points& points, int32_t row);
  /// Whether so many have been born that building it again would pay.
  [[nodiscard]] bool is_outgrown(const Points& points) const { return points.count / 2 > built_for_; }
  /// Rows that hold, once each, all within `radius` and few others. They are kept in `room`.
  Found find(const Point& centre, double radius, std::vector<int32_t>& room) const;

 private:
  static constexpr int32_t kNone = -1;
  static constexpr int kLanes = 8;

  using Floats = std::array<float, 3>;
  /// Only the first block of a bucket can have free lanes, and they are at NaN.
  struct alignas(16) Block {
    Block();
    std::array<std::array<float, kLanes>, 3> axes{};
    std::array<int32_t, kLanes> rows{};
    int32_t used = 0;
    int32_t next = kNone;
  };
  class Sieve;
  struct Place {
    int32_t bucket = kNone;
    int32_t block = 0;
    int32_t lane = 0;
  };
  struct Axis {
    int64_t cells = 1;
    int32_t period = 1;  ///< After how many cells the buckets repeat: all of them, or a power of two that divides them.
    double scale = 0;    ///< Cells to a unit of length.

    [[nodiscard]] int32_t folded(int64_t cell) const { return int32_t(period == cells ? cell : cell & (period - 1)); }
    [[nodiscard]] int32_t after(int32_t bucket) const { return bucket + 1 == period ? 0 : bucket + 1; }
  };
  /// The buckets along one axis that a circle touches.
  struct Span {
    int32_t first = 0;
    int32_t count = 1;
  };

  [[nodiscard]] int32_t bucket_count() const { return axes_[0].period * axes_[1].period * axes_[2].period; }
  void choose_axes(const Points& points, double cell_size);
  void share_out_buckets(const Points& points, double cell_size, int32_t most_buckets);
  [[nodiscard]] Span span(int axis, double at, double radius) const;
  void put(const Floats& position, int32_t row, const Place& place);
  void move_block(int32_t from, int32_t to);
  void insert(const Floats& position, int32_t row, int32_t bucket);
  void remove(Place place);

  const protocol::SpaceInfo* space_ = nullptr;
  std::array<Axis, 3> axes_;
  std::vector<Block> blocks_;  ///< Each bucket's first, then the rest.
  std::vector<int32_t> spare_blocks_;
  std::vector<Place> places_;  ///< By row.
  int32_t built_for_ = 0;
};

}  // namespace skein::space
