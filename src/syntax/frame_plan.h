#pragma once

#include "syntax/call_sites.h"

namespace skein::syntax {

/// What must be kept of a function that is paused at one site, for it to go on from there.
struct FramePlan {
  struct Variable {
    const Local* local;
    std::string key;  ///< Its name, and a ' for each other of that name that it hides.
    int slot;         ///< 0 for one that the function has captured.
    int read_from;    ///< That slot, or that of its copy if LuaJIT has no more use for the variable itself.
    bool is_shared;
  };

  /// Only those that may be read before they are next assigned. LuaJIT's traces leave rubbish in the others.
  std::vector<Variable> variables;
  /// The slots of the loops' states and of the values that wait, the lowest first.
  std::vector<const Slot*> waiting;
  /// Those of them that will never be read. Traces leave rubbish there too, so they are kept as nil.
  std::set<const Slot*> unread;
  bool needs_varargs = false;
};

[[nodiscard]] FramePlan plan_frame(const CallSites& sites, const CallSite& site);

}  // namespace skein::syntax
