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

  void remember();
  [[nodiscard]] std::optional<Change> first_change() const;

 private:
  world::World& world_;
  std::vector<int> resources_;
  std::vector<uint64_t> members_versions_;
  std::vector<std::vector<std::byte>> copies_;
};

}  // namespace skein::engine
