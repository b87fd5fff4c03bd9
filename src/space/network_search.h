#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "space/arcs.h"
#include "world/prefetch.h"
#include "world/stop_flag.h"

namespace skein::space {

/// Dijkstra's search, or A*, with room that is kept from one search to the next.
///
/// A node's cost is the least, over its arcs, of the arc's cost added to that of the node it came from. The sum is made
/// to rise by at least one bit, even for an arc that is free. So just one set of costs fits, whatever order they are
/// found in, and of the arcs that give a node its cost it keeps the lowest. That is why an estimate can change how long
/// a search takes, and never what it finds.
class NetworkSearch {
 public:
  static constexpr double kNoWay = std::numeric_limits<double>::infinity();
  static constexpr int32_t kEveryNode = -1;

  /// What makes it Dijkstra's search.
  struct NoEstimate {
    float operator()(int32_t /*node*/) const { return 0; }
    void prefetch(int32_t /*node*/) const {}
  };

  /// Spreads from `source` until `target`, and every node on a cheapest way to it, has its cost and its arc.
  /// `estimate(node)` is a float, no more than the cost from there to the target. Throws Stopped if `stop` says to.
  template <class Estimate>
  void run(const Arcs& arcs, int32_t source, int32_t target, const world::StopFlag& stop, const Estimate& estimate) {
    start_over(arcs.nodes());
    const auto offer = [&](int32_t node, double cost, ArcId arc) {
      Label& label = labels_[node];
      if (cost > label.cost) return;
      if (cost == label.cost) {
        label.arc = std::min(label.arc, arc);
        return;
      }
      if (label.cost == kNoWay) {
        reached_.push_back(node);
        label.estimate = estimate(node);
        world::prefetch(arcs.at(node).data(), 2 * world::kCacheLine);
      }
      label.cost = cost;
      label.arc = arc;
      if (label.estimate != kNoWay) push({cost + label.estimate, node});
    };

    offer(source, 0, kNoArc);
    for (size_t turn = 0; !frontier_.empty(); ++turn) {
      if (turn % world::StopFlag::kStepsACheck == 0) stop.check();
      const Candidate next = pop();
      if (target != kEveryNode && next.key > labels_[target].cost * kRoomForRounding) return;
      const Label here = labels_[next.node];
      if (next.key != here.cost + here.estimate) continue;  // It has been reached more cheaply since.
      // Most of the time goes in waiting for memory, so all of it is asked for first.
      for (const Arcs::Arc& arc : arcs.at(next.node)) {
        world::prefetch(&labels_[arc.other], sizeof(Label));
        estimate.prefetch(arc.other);
      }
      const auto least = std::bit_cast<double>(std::bit_cast<uint64_t>(here.cost) + 1);
      for (const Arcs::Arc& arc : arcs.at(next.node)) offer(arc.other, std::max(here.cost + arc.cost, least), arc.id);
    }
  }
  /// Spreads to every node that it can.
  void run(const Arcs& arcs, int32_t source, const world::StopFlag& stop);

  [[nodiscard]] double cost(int32_t node) const { return labels_[node].cost; }
  /// kNoArc for the source, and for a node that it did not reach.
  [[nodiscard]] ArcId arc(int32_t node) const { return labels_[node].arc; }
  [[nodiscard]] size_t reached() const { return reached_.size(); }

 private:
  /// More than a sum of a hundred million costs can be out by.
  static constexpr double kRoomForRounding = 1 + 1e-7;

  struct Label {
    double cost = kNoWay;
    ArcId arc = kNoArc;
    float estimate = 0;
  };
  struct Candidate {
    double key;
    int32_t node;

    friend bool operator<(const Candidate& a, const Candidate& b) { return a.key > b.key; }
  };

  void start_over(int32_t nodes);
  void push(Candidate candidate) {
    frontier_.push_back(candidate);
    std::push_heap(frontier_.begin(), frontier_.end());
  }
  Candidate pop() {
    std::pop_heap(frontier_.begin(), frontier_.end());
    const Candidate cheapest = frontier_.back();
    frontier_.pop_back();
    return cheapest;
  }

  std::vector<Label> labels_;
  std::vector<int32_t> reached_;
  std::vector<Candidate> frontier_;
};

}  // namespace skein::space
