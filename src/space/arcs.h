#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "space/link.h"

namespace skein::space {

/// One direction of a link: twice the link's number, and one more if it is taken backward.
using ArcId = int32_t;
inline constexpr ArcId kNoArc = -1;

/// The open links of a network, listed by node.
class Arcs {
 public:
  enum class Listed : bool { at_start, at_end };
  struct Arc {
    double cost;
    int32_t other;  ///< The node at its other end.
    ArcId id;
  };

  Arcs() = default;
  Arcs(const Links& links, Listed listed);

  /// One more than the highest node of any link.
  [[nodiscard]] int32_t nodes() const { return static_cast<int32_t>(firsts_.size()) - 1; }
  [[nodiscard]] std::span<const Arc> at(int32_t node) const {
    return {arcs_.data() + firsts_[node], arcs_.data() + firsts_[node + 1]};
  }

 private:
  std::vector<int32_t> firsts_{0};
  std::vector<Arc> arcs_;
};

}  // namespace skein::space
