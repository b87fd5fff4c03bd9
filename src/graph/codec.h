#pragma once

#include <functional>

#include "graph/graph.h"

namespace skein::graph {

/// What the root leads to, as docs/recording-format.md describes it. It holds no slots.
[[nodiscard]] std::string encode(const Graph& graph);

/// The same for two graphs if no model could tell them apart, wherever their nodes are and whatever garbage they hold.
[[nodiscard]] uint64_t hash(const Graph& graph);

/// Gives the slot of an agent by its kind and id. It may throw.
using SlotFinder = std::function<int32_t(int32_t kind, double id)>;

/// Every Ref in the result leads to a node, and no key is nil or NaN. Throws Fault for bytes that `encode` did not
/// make.
[[nodiscard]] Graph decode(std::string_view bytes, const SlotFinder& slot_of);

}  // namespace skein::graph
