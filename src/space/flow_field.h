#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "space/layer.h"

namespace skein::space {

/// For each square within some cost of a goal, every first step of a cheapest path to it. Of several goals, each
/// square heads for the cheapest.
/// Fields of different reach agree wherever both have an answer, so a short errand need not pay for the whole map.
/// A field that has been mended agrees in the same way with a new one.
class FlowField {
 public:
  /// A reach that is longer than any path.
  static constexpr int kWholeMap = 1 << 30;

  /// It covers no square further than `reach` from the goals, which must be open.
  /// Throws Stopped if the terrain's flag says to.
  FlowField(const Layer& layer, std::span<const Square> goals, int reach);

  /// Follows `changes` to its layer, in a time that grows with the number of squares whose cost they alter. Returns
  /// false if a new field would be quicker to make; then, or if it throws, it must not be used again.
  [[nodiscard]] bool mend(const Layer& layer, std::span<const Square> changes);

  /// None at a goal, where only a link will do, beyond the reach, and where there is no path.
  [[nodiscard]] Ways ways(Square at) const { return box_.contains(at) ? ways_[box_.index(at)] : 0; }
  /// kUnreached beyond the reach, and where there is no path.
  [[nodiscard]] Cost cost(Square at) const;
  [[nodiscard]] bool reaches(Square at) const { return ways(at) != 0 || ends_.contains(at); }
  [[nodiscard]] size_t bytes() const { return ways_.size() + (kept_costs_.size() * sizeof(Cost)); }

 private:
  class Mending;

  /// Costs would take eight times the room of ways. So they are kept only along every so many rows and columns, and
  /// any other is found by following the ways to one of those. That needs the cost of each step as it was when the
  /// ways were found, so where squares are weighed all are kept.
  static constexpr int kSpacing = 32;
  static constexpr size_t kNotKept = SIZE_MAX;

  void spread_evenly(const Layer& layer, std::span<const Square> goals);
  void spread_by_cost(const Layer& layer, std::span<const Square> goals);
  /// Where a square's cost is in `kept_costs_`, or kNotKept.
  [[nodiscard]] size_t kept_at(Square at) const;
  void store(Square at, Cost cost, Ways ways);

  Rect box_;
  Cost limit_ = kMostCost;  ///< It has every square that costs no more, and no other.
  bool keeps_all_costs_;
  std::vector<Ways> ways_;
  std::vector<Cost> kept_costs_;
  std::map<Square, Cost> ends_;  ///< The squares that have a cost and no ways.
};

}  // namespace skein::space
