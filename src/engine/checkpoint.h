#pragma once

#include "graph/graph.h"
#include "minds/agenda.h"
#include "protocol/frame.h"
#include "script/mind_state.h"

namespace skein::engine {

/// All of a run's state between two ticks, but for its world. Agents are known by their slots in that.
struct Standing {
  int64_t tick = 0;
  uint64_t seed = 0;
  bool stopped = false;
  bool has_last_metrics = false;  ///< Those that are taken only because the tick was a run's last.
  std::vector<protocol::ParamValue> params;
  std::vector<std::optional<double>> metrics;
  minds::Appointments appointments;
  script::LuaState lua;
};

/// A standing as one graph, in which agents are known by their ids: what a save holds.
class Checkpoint final : public protocol::Checkpoint {
 public:
  /// `first_seed` is that with which the run began.
  Checkpoint(const Standing& standing, uint64_t first_seed, const protocol::Schema& schema, world::World& world);

  [[nodiscard]] std::string bytes() const override;
  [[nodiscard]] size_t weight() const override { return graph_.weight(); }
  [[nodiscard]] uint64_t hash() const;

 private:
  graph::Graph graph_;
};

/// The reverse, for a world that has the saved run's agents. Throws Fault.
[[nodiscard]] Standing read_checkpoint(std::string_view bytes, uint64_t first_seed, const protocol::Schema& schema,
                                       world::World& world, const minds::Agenda& agenda);

}  // namespace skein::engine
