#include "space/arcs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skein::space {

// A counting sort. Each node's count becomes the end of its arcs, and then falls to their start as they are placed.
Arcs::Arcs(const Links& links, Listed listed) {
  const auto for_each_arc = [&](auto visit) {
    for (int32_t number = 0; number < std::ssize(links.list); ++number) {
      const Link& link = links.list[number];
      if (std::isinf(link.cost)) continue;
      const int32_t here = listed == Listed::at_start ? link.from : link.to;
      const int32_t there = listed == Listed::at_start ? link.to : link.from;
      visit(here, Arc{link.cost, there, 2 * number});
      if (links.both_ways) visit(there, Arc{link.cost, here, (2 * number) + 1});
    }
  };

  int32_t nodes = 0;
  for (const Link& link : links.list) nodes = std::max({nodes, link.from + 1, link.to + 1});
  firsts_.assign(nodes + 1, 0);
  for_each_arc([&](int32_t node, const Arc& /*arc*/) { ++firsts_[node]; });
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  arcs_.resize(firsts_.back());
  for_each_arc([&](int32_t node, const Arc& arc) {
    --firsts_[node];
    arcs_[firsts_[node]] = arc;
  });
}

}  // namespace skein::space
