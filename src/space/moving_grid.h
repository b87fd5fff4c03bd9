#pragma once

#include "space/buckets.h"
#include "space/points.h"

namespace skein::space {

/// Finds candidates near a point while agents move one at a time. Cells are hashed, so memory follows the agents.
/// Order: none; callers sort by id.
class MovingGrid {
 public:
  void build(const Points& points, double cell_size);
  /// Call it when a row has moved or is new. A row whose position is NaN is nowhere.
  void update(const Points& points, int32_t row);
  [[nodiscard]] bool is_outgrown(const Points& points) const { return size_t(points.count) > 2 * size_t(mask_); }
  /// Adds rows, perhaps twice, that include all within `radius`, which must not exceed the cell size.
  void candidates(const Points& points, const Point& at, double radius, std::vector<int32_t>& out) const;

 private:
  [[nodiscard]] int32_t bucket(const std::array<int64_t, 3>& cell) const;

  Buckets buckets_;
  std::array<int64_t, 3> cells_{};
  Point scale_{};
  uint32_t mask_ = 0;
};

/// Adds exactly the rows within `radius`, ascending, by looking at all of them. For few agents this beats any index.
void scan_all(const Points& points, const Point& at, double radius, std::vector<int32_t>& out);

}  // namespace skein::space
