#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <shared_mutex>
#include <span>
#include <utility>
#include <vector>

#include "space/flow_cache.h"
#include "space/layer.h"
#include "space/regions.h"
#include "space/shortest_path.h"

namespace skein::space {

struct Trip {
  MapPoint from;
  MapPoint to;
  bool nearest = false;  ///< If `to` cannot be reached, end at the nearest place that can.
};

/// What to do next on a trip.
struct Step {
  enum class Kind : uint8_t {
    no_way,
    walk,     ///< To the centre of `block`.
    hop,      ///< From `block`, where it is.
    last,     ///< Straight to the end of the trip.
    nearest,  ///< Stay: it cannot stand at the end, and this is the nearest block.
  };

  Kind kind = Kind::no_way;
  Square block;
  const Hop* hop = nullptr;  ///< It lasts until the next update.
};

/// Finds one body's ways across a map. Every answer depends on the present ground and the arguments alone.
/// Threads: any number may ask; update() runs alone.
/// Failure: once `stop` is raised, whatever has real work to do throws Stopped.
class Navigator {
 public:
  /// All walls, until the first update. The cache must outlive it.
  Navigator(int width, int height, Body body, FlowCache& cache, world::StopFlag stop = {});

  /// See Layer::update. If it throws, the navigator must not be used again.
  void update(const Ground& ground, const std::vector<int>& tiles);

  /// A cheapest path between the blocks at two points. Nothing if there is none, or if a point has no block.
  [[nodiscard]] std::optional<Path> path(const Trip& trip);
  /// The first step of a cheapest path, by the goal's flow field. There is no way where path() gives nothing.
  [[nodiscard]] Step first_step(const Trip& trip);

  [[nodiscard]] const Layer& layer() const { return layer_; }

 private:
  /// The block at the end of the trip, if it can be reached.
  [[nodiscard]] std::optional<Square> goal_of(Square start, const Trip& trip) const;
  /// The blocks that will do instead, if any will.
  [[nodiscard]] std::vector<Square> stand_ins(Square start, const Trip& trip);
  [[nodiscard]] Step step_toward(Square start, MapPoint from, std::span<const Square> goals);
  [[nodiscard]] bool is_centred(Square block, MapPoint point) const;

  Layer layer_;
  Regions regions_{layer_};
  FlowCache& cache_;
  std::shared_mutex nearest_mutex_;
  std::map<std::pair<int32_t, Square>, std::vector<Square>> nearest_;  ///< By region and target.
};

}  // namespace skein::space
