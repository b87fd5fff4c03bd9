#pragma once

#include "protocol/frame.h"
#include "world/world.h"

namespace skein::world {

/// Depends on every agent's id and values and on the ids to come, and on neither rows, slots nor the bits of a NaN.
[[nodiscard]] uint64_t hash(World& world);

/// Copies the world into frames. What has not changed since the last copy is shared with it.
/// Order: agents come by id.
class FrameMaker {
 public:
  [[nodiscard]] std::vector<protocol::KindFrame> copy(World& world, const protocol::FrameRequest& request);

 private:
  template <class T>
  struct Kept {
    uint64_t stamp = 0;  ///< The sum of the versions that it was copied at.
    std::shared_ptr<const T> values;
  };

  /// Adds a kind's ids, and the field with this index unless it is negative.
  void add(World& world, Kind& kind, int field_index, protocol::KindFrame& frame);

  /// Both by resource.
  std::unordered_map<int, Kept<std::vector<double>>> ids_;
  std::unordered_map<int, Kept<protocol::FieldValues>> fields_;
};

}  // namespace skein::world
