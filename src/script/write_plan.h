#pragma once

#include "script/saved_code.h"

namespace skein::script {

/// What must be done to Lua's objects for their state to go from one graph to another. All are lists of places.
struct WritePlan {
  std::vector<graph::Index> released;  ///< Of the present graph: their objects are let go.
  std::vector<graph::Index> made;      ///< Of the wanted one: they get new objects.
  std::vector<graph::Index> filled;    ///< Those, and the objects that are kept but must be written over.
  std::vector<graph::Index> skipped;   ///< Garbage of the wanted graph that has no object, and gets none.
};

/// `changed` are the places whose objects may no longer be as `present` has them.
[[nodiscard]] WritePlan plan_writing(const graph::Graph& present, const graph::Graph& wanted,
                                     std::span<const graph::Index> changed, const SavedCode& code);

}  // namespace skein::script
