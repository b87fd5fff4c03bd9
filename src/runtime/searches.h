#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/intrinsic.h"
#include "runtime/lists.h"
#include "runtime/runtime.h"

// Searches by distance, each of which picks among a kind's indexes. They fill lists of neighbours (see lists.h).
// Order:    as each says, whichever index answers.
// Threads:  any number may search while the kind does not change, each with its own worker.
// Failure:  they throw std::bad_alloc and world::Stopped.
namespace skein::runtime {

/// One agent's question: who of a kind is within `radius` of `at`, but for the row `except`?
struct Question {
  int kind;
  space::Point at;
  double radius;
  int32_t except = -1;
};

/// Where each lane asks from, by axis.
using LanePlaces = std::array<const double*, 3>;
constexpr LaneMask kOneLane = 1;

inline Neighbour* first_neighbour(std::vector<double>& list) { return reinterpret_cast<Neighbour*>(list.data() + 1); }
inline std::span<Neighbour> neighbours_in(std::vector<double>& list) {
  return {first_neighbour(list), size_t(list[0])};
}

/// While nobody moves. It fills the list as NeighbourGrid::candidates does.
inline void list_candidates(Worker& worker, int kind, const LanePlaces& at, const double* radius, LaneMask lanes,
                            std::vector<double>& list) {
  Indexes& indexes = worker.runtime.indexes[kind];
  const space::NeighbourGrid& grid = indexes.grid();
  if (grid.is_jammed()) {
    grid.candidates_by_tree(indexes.points(), at, radius, lanes, indexes.tree(), worker.finds, list);
  } else {
    grid.candidates(indexes.points(), at, radius, lanes, list);
  }
}

/// While nobody moves. The answer is in the grid's order, as a kernel that walks the candidates would meet them.
void find_frozen(Worker& worker, const Question& question, std::vector<double>& list);
/// While agents take turns. The answer is by id.
void find_moving(Worker& worker, const Question& question, std::vector<double>& list);
/// The `k` nearest, by distance and then by id.
void find_nearest(Worker& worker, const Question& question, double k, bool frozen, std::vector<double>& list);

// These three steer the searches that queries/near.lua makes in widening circles. They decide whom a model's test is
// asked about, and a test can fail the run, so where agents are `tested` their answers depend on the world alone.

/// A radius that holds a few agents.
[[nodiscard]] double reach_of_a_few(Worker& worker, int kind, bool frozen);
/// The lanes whose circles would cost far more to search than the `met` agents that each has had to look at.
[[nodiscard]] LaneMask slow_frozen_circles(Worker& worker, int kind, const LanePlaces& at, const double* radius,
                                           const double* met, bool tested, LaneMask lanes);
/// The same for one circle, while agents take turns.
[[nodiscard]] bool is_slow_moving_circle(Worker& worker, const Question& circle, double met, bool tested);

}  // namespace skein::runtime
