#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "space/arcs.h"
#include "space/link.h"
#include "world/stop_flag.h"

namespace skein::space {

/// Finds cheapest ways along links. The next arc depends on the present links, the node and the goal alone: not on how
/// the nodes are numbered, and not on what was asked before.
/// Memory:  what it remembers of ways takes up to `budget` bytes.
/// Threads: any number may ask; update() runs alone.
/// Failure: once `stop` is raised, whatever has real work to do throws Stopped.
class Network {
 public:
  static constexpr size_t kDefaultBudget = size_t{512} << 20;

  explicit Network(world::StopFlag stop = {}, size_t budget = kDefaultBudget);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  /// No cost may be above Landmarks::kMostLinkCost, unless it is infinite. If it throws, nothing has changed.
  void update(const Links& links);

  /// The first arc of a cheapest way; kNoArc if there is none, or the two are the same.
  [[nodiscard]] ArcId first_arc(int32_t from, int32_t goal);
  /// All of that way. It is empty where first_arc() gives kNoArc.
  [[nodiscard]] std::vector<ArcId> path(int32_t from, int32_t goal);

  /// How many nodes all its searches have reached: a measure of its work.
  [[nodiscard]] size_t nodes_searched() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace skein::space
