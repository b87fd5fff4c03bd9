#pragma once

#include <cstddef>
#include <memory>

#include "space/flow_field.h"
#include "space/terrain.h"

namespace skein::space {

/// The flow fields of one terrain, made on demand and shared by goal. What it holds never changes an answer.
/// Memory:  the fields used least lately are dropped to keep within `budget` bytes, though never the newest. Each
///          thread may keep another eighth of the budget, or one field, alive.
/// Threads: any number may ask; clear() runs alone.
/// Failure: a field that is stopped part way is not kept.
class FlowCache {
 public:
  FlowCache(const Terrain& terrain, size_t budget);
  FlowCache(const FlowCache&) = delete;
  FlowCache& operator=(const FlowCache&) = delete;
  ~FlowCache();

  /// Every first step of a shortest path between two different open squares; none if there is no path.
  [[nodiscard]] Ways ways(Square from, Square goal);
  /// Call it whenever the terrain has changed.
  void clear();

  /// The bytes held, and how many fields have ever been made.
  [[nodiscard]] size_t bytes() const;
  [[nodiscard]] size_t fields_made() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skein::space
