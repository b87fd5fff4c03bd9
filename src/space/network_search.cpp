#include "space/network_search.h"

namespace skein::space {

void NetworkSearch::run(const Arcs& arcs, int32_t source, const world::StopFlag& stop) {
  run(arcs, source, kEveryNode, stop, NoEstimate());
}

void NetworkSearch::start_over(int32_t nodes) {
  for (const int32_t node : reached_) labels_[node] = {};
  reached_.clear();
  frontier_.clear();
  labels_.resize(nodes);
}

}  // namespace skein::space
