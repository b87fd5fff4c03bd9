#pragma once

#include <cstdint>
#include <vector>

namespace skein::space {

/// A link between two squares of a map, or two nodes of a network, by their numbers.
struct Link {
  int32_t from = 0;
  int32_t to = 0;
  double cost = 0;  ///< 0 or more. Infinity closes it.

  friend bool operator==(const Link&, const Link&) = default;
};

/// A link is known by its place in the list, and of two that are equally good the earlier is taken.
struct Links {
  std::vector<Link> list;
  bool both_ways = false;
};

}  // namespace skein::space
