#pragma once

#include <functional>

#include "graph/graph.h"

namespace skein::graph {

/// Three states of Lua: of a model as it was loaded, of its run by now, and of the edited model as that was loaded.
struct Merging {
  const Graph& base;
  const Graph& run;
  const Graph& edit;
  /// An agent of the run as one of the edited model, or nil if its kind is gone.
  std::function<Value(const Agent&)> agent_now;
  /// Whether the edited model has this object of the engine's.
  std::function<bool(const std::string&)> has_name;
  /// Whether a kind of the edited model has a mind.
  std::function<bool(int32_t)> has_mind;
};

/// The edited model's state, with all that the run has changed since it was loaded. Minds lose their frames and waits.
[[nodiscard]] Graph merge(const Merging& states);

}  // namespace skein::graph
