#pragma once

#include <span>

#include "graph/graph.h"

namespace skein::graph {

/// A graph, and the names of the kinds of its agents.
struct Side {
  const Graph& graph;
  std::span<const std::string> kinds;
};

struct Difference {
  std::string where;
  std::string first;
  std::string second;
};

/// The differences that are nearest to the roots. Entries whose keys are tables or functions are only counted.
[[nodiscard]] std::vector<Difference> differences(const Side& first, const Side& second, size_t most);

/// A way from the root to a node, in the words that differences use.
[[nodiscard]] std::string path_to(const Side& side, Index index);

}  // namespace skein::graph
