#pragma once

#include <cstddef>
#include <vector>

#include "space/terrain.h"

namespace skein::space {

/// For each square within some walk of a goal, every first step of a shortest path to it.
/// Fields of different reach agree wherever both have an answer, so a short errand need not pay for the whole map.
class FlowField {
 public:
  /// A reach that is longer than any path.
  static constexpr int kWholeMap = 1 << 30;

  /// `goal` must be open. Throws Stopped if the terrain's flag says to.
  FlowField(const Terrain& terrain, Square goal, int reach);

  /// None at the goal, beyond the reach, and where there is no path.
  [[nodiscard]] Ways ways(Square at) const {
    const Square in = at - corner_;
    return in.x >= 0 && in.y >= 0 && in.x < size_.x && in.y < size_.y ? ways_[index(in)] : 0;
  }
  /// Whether a longer reach would add nothing.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] size_t bytes() const { return ways_.size(); }

 private:
  [[nodiscard]] size_t index(Square in) const { return (static_cast<size_t>(in.y) * size_.x) + in.x; }

  Square corner_;  ///< Of the part of the map that is within reach.
  Square size_;
  std::vector<Ways> ways_;
  bool complete_ = true;
};

}  // namespace skein::space
