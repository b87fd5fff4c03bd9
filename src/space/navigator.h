#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "space/flow_cache.h"
#include "space/shortest_path.h"
#include "space/terrain.h"

namespace skein::space {

/// A point or a direction on a map, whose squares are 1 wide.
struct MapVector {
  double x = 0;
  double y = 0;
};

/// Finds ways across one map. Every answer depends on the present walls and the arguments alone.
/// Threads: any number may ask; update() runs alone.
class Navigator {
 public:
  static constexpr size_t kDefaultCacheBytes = size_t{256} << 20;

  /// All walls, until the first update.
  Navigator(int width, int height, size_t cache_bytes = kDefaultCacheBytes);

  /// Takes on `blocked`, a byte a square, row by row. If nothing has changed, this costs one comparison of it.
  void update(std::span<const uint8_t> blocked);

  /// A shortest path between the squares that hold two points. Nothing if there is none, or if a point is in a wall
  /// or off the map.
  [[nodiscard]] std::optional<Path> path(MapVector from, MapVector to) const;

  /// The unit vector to the centre of the next square of a shortest path; in the last square, to `to` itself, and
  /// zero once there. Nothing where path() gives nothing.
  [[nodiscard]] std::optional<MapVector> toward(MapVector from, MapVector to);

  [[nodiscard]] const FlowCache& cache() const { return cache_; }

 private:
  [[nodiscard]] Square square_at(MapVector point) const;

  Terrain terrain_;
  FlowCache cache_;
};

}  // namespace skein::space
