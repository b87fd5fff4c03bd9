#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "space/flow_cache.h"
#include "space/shortest_path.h"
#include "space/terrain.h"

namespace skein::space {

/// A point on a map, whose squares are 1 wide.
struct MapPoint {
  double x = 0;
  double y = 0;
};

/// Finds ways across one map. Every answer depends on the present walls and the arguments alone.
/// Threads: any number may ask; update() runs alone.
/// Failure: once `stop` is raised, whatever has real work to do throws Stopped.
class Navigator {
 public:
  static constexpr size_t kDefaultCacheBytes = size_t{256} << 20;

  /// All walls, until the first update.
  Navigator(int width, int height, world::StopFlag stop = {}, size_t cache_bytes = kDefaultCacheBytes);

  /// Takes on `blocked`, a byte a square, row by row. If nothing has changed, this costs one comparison of it.
  void update(std::span<const uint8_t> blocked);

  /// A shortest path between the squares that hold two points. Nothing if there is none, or if a point is in a wall
  /// or off the map.
  [[nodiscard]] std::optional<Path> path(MapPoint from, MapPoint to) const;

  /// The first step of a shortest path, by the goal's flow field; zero in the last square. Nothing where path() gives
  /// nothing.
  [[nodiscard]] std::optional<Square> first_step(MapPoint from, MapPoint to);

  [[nodiscard]] const FlowCache& cache() const { return cache_; }

 private:
  [[nodiscard]] Square square_at(MapPoint point) const;

  Terrain terrain_;
  FlowCache cache_;
};

}  // namespace skein::space
