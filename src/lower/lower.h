#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "base/fault.h"
#include "ir/kernel.h"
#include "lower/captures.h"
#include "lower/site.h"

namespace skein::lower {

/// A Lua function as a kernel, with what is needed to run it and to explain it.
struct Lowered {
  /// What the library said of a resource through `touch`: its bits, and where each bit was first set.
  struct Touch {
    int bits = 0;
    std::map<int, Place> places;
  };

  ir::Kernel kernel;
  std::vector<Site> sites;
  std::unique_ptr<Captures> captures;
  std::map<int, Touch> touched;  ///< By resource.

  /// The first place at which an agent may turn out to need LuaJIT, or null.
  [[nodiscard]] const Site* hand_over_site() const;
};

/// Thrown for code that is right, but that only LuaJIT can run.
struct NotCompiled {
  std::string reason;
  Place place;
};

struct Request {
  /// Makes a host and names in it the function to lower, then its arguments. The row and the key follow them.
  std::function<std::unique_ptr<Host>(std::vector<HostValue>& call)> open;
  bool all_at_once = false;
  bool must_compile = false;  ///< A fault as it runs is better than NotCompiled.
};

/// Runs a Lua function on values that are known only in part, and keeps what is left to do as a kernel.
/// Calls are inlined, local tables become registers, and the library's checks fold away where types are known.
/// Threads: only the one that may run Lua.
/// Failure: throws NotCompiled, or Fault for what the language forbids.
[[nodiscard]] Lowered lower(const Request& request);

}  // namespace skein::lower
