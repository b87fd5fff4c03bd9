#pragma once

#include <optional>
#include <set>

#include "world/world.h"

namespace skein::engine {

/// Tells whether a pass changed the world. Rows must not move in between, and logs do not count.
class Stability {
 public:
  struct Change {
    std::string what;
    std::string agent;  ///< The lowest id, if a value changed.
  };

  /// Watches only `resources`, or everything if that is null.
  Stability(world::World& world, const std::set<int>* resources);

  /// Call it before each pass.
  void remember();
  /// Nothing if the pass changed nothing. Fields are looked at in the order in which they were declared.
  [[nodiscard]] std::optional<Change> first_change() const;

 private:
  struct Watched {
    int resource;
    uint64_t members_version = 0;
    std::vector<std::vector<std::byte>> copies;  ///< Of each column, if the resource is a field.
  };

  world::World& world_;
  std::vector<Watched> watched_;
};

}  // namespace skein::engine
