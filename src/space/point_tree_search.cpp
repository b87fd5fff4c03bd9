// How the tree is asked. point_tree.cpp is how it is built.
//
// A search leaves out each node whose box is too far away. The search for the nearest goes into the nearer child first,
// keeps the best so far in a heap, and leaves out a node that cannot beat the worst of those by distance and then by
// id.
//
// Why the answer does not depend on the tree's shape: the gap to a box is measured by the steps that measure an offset,
// and rounding keeps order, so it is never more than the distance to an entry inside. No margin is needed.
#include <algorithm>
#include <functional>

#include "space/point_tree.h"
#include "space/stoppable_order.h"

namespace skein::space {

template <int kDimensions>
class PointTree::Search {
 public:
  Search(const PointTree& tree, const Box& from, double radius, size_t most, LeftOut left_out, Finds& finds)
      : tree_(tree),
        from_(from),
        worst_{squared_limit(radius), HUGE_VAL, kNone},
        most_(most),
        left_out_(left_out),
        finds_(finds) {
    for (int axis = 0; axis < kDimensions; ++axis)
      around_[axis] = tree.space_->wraps[axis] ? tree.space_->size[axis] : HUGE_VAL;
    finds.rows.clear();
    finds.dead.clear();
    finds.ranked.clear();
  }

  /// False once there are too many.
  bool collect(const Node& node) {
    if (node.count == 0 || squared_gap(node.bounds.box) > worst_.key) return true;
    if (node.children != kNone) return collect(tree_.nodes_[node.children]) && collect(tree_.nodes_[node.children + 1]);
    for (const Entry& entry : tree_.entries_of(node)) {
      const bool in_reach = squared_gap({entry.at, entry.at}) <= worst_.key;
      if (in_reach && admit(entry.row)) finds_.rows.push_back(entry.row);
    }
    return finds_.rows.size() <= most_;
  }

  void rank(const Node& node) {
    if (node.children == kNone) {
      for (const Entry& entry : tree_.entries_of(node)) {
        const Ranked candidate{squared_distance(entry.at), entry.id, entry.row};
        if (candidate < worst_ && admit(entry.row)) keep(candidate);
      }
      return;
    }

    Ranked first = at_best(node.children);
    Ranked second = at_best(node.children + 1);
    if (second < first) std::swap(first, second);
    if (first < worst_) rank(tree_.nodes_[first.row]);
    if (second < worst_) rank(tree_.nodes_[second.row]);
  }

 private:
  [[nodiscard]] double squared_gap(const Box& box) const {
    double sum = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < kDimensions; ++axis) {
      const double straight = std::max(box.low[axis] - from_.high[axis], from_.low[axis] - box.high[axis]);
      const double to_far_side = std::max(box.high[axis] - from_.low[axis], from_.high[axis] - box.low[axis]);
      const double gap = std::max(std::min(straight, around_[axis] - to_far_side), 0.0);
      sum += gap * gap;
    }
    return sum;
  }

  [[nodiscard]] double squared_distance(const Point& to) const {
    double sum = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < kDimensions; ++axis) {
      const double straight = std::abs(to[axis] - from_.low[axis]);
      const double shorter = std::min(straight, around_[axis] - straight);
      sum += shorter * shorter;
    }
    return sum;
  }

  // No entry of a node ranks before this. In place of a row it has the node's number.
  [[nodiscard]] Ranked at_best(int32_t node) const {
    const Bounds& bounds = tree_.nodes_[node].bounds;
    return {squared_gap(bounds.box), bounds.least_id, node};
  }

  // Whether a row may be among the finds. One that is dead is noted.
  bool admit(int32_t row) {
    if (left_out_.dead == nullptr || left_out_.dead[row] == 0) return row != left_out_.row;
    finds_.dead.push_back(row);
    return false;
  }

  void keep(const Ranked& candidate) {
    std::vector<Ranked>& heap = finds_.ranked;
    ++kept_;
    if (kept_ % world::StopFlag::kStepsACheck == 0) tree_.stop_.check();
    if (heap.size() == most_) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(candidate);
    std::push_heap(heap.begin(), heap.end());
    if (heap.size() == most_) worst_ = heap.front();
  }

  const PointTree& tree_;
  const Box from_;
  Point around_{};  // The size of the space along an axis that wraps, or else infinity.
  Ranked worst_;    // What an entry must beat. Keys are squared distances.
  size_t kept_ = 0;
  const size_t most_;
  const LeftOut left_out_;
  Finds& finds_;
};

void PointTree::nearest(const Point& at, double radius, size_t count, LeftOut left_out, Finds& finds) const {
  const auto rank = [&](auto search) {
    if (count > 0) search.rank(nodes_[kRoot]);
  };
  if (space_->dimensions == 3) {
    rank(Search<3>(*this, {at, at}, radius, count, left_out, finds));
  } else {
    rank(Search<2>(*this, {at, at}, radius, count, left_out, finds));
  }
  with_stoppable_order(finds.ranked.size(), stop_, std::less<Ranked>(),
                       [&](auto order) { std::sort(finds.ranked.begin(), finds.ranked.end(), order); });
  for (const Ranked& each : finds.ranked) finds.rows.push_back(each.row);
}

bool PointTree::within(const Box& box, double radius, size_t most, LeftOut left_out, Finds& finds) const {
  if (space_->dimensions == 3) return Search<3>(*this, box, radius, most, left_out, finds).collect(nodes_[kRoot]);
  return Search<2>(*this, box, radius, most, left_out, finds).collect(nodes_[kRoot]);
}

}  // namespace skein::space
