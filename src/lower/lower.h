#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "base/fault.h"
#include "ir/kernel.h"
#include "lower/captures.h"
#include "lower/family.h"
#include "lower/pause.h"
#include "lower/site.h"

namespace skein::lower {

/// One of the functions that a mind's kernel can start.
struct Handler {
  HostValue kind;   ///< The library's table for it.
  HostValue name;   ///< Of the order. Nil for idle.
  int family = -1;  ///< Of the table that it is given.

  bool operator==(const Handler&) const = default;
};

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
  /// Whether all its tables are in registers, its calls inlined, and none of it cut.
  bool is_plain = true;

  // These are for a mind.
  std::vector<Handler> handlers;
  std::vector<std::set<int>> families_written;  ///< By handler.
  std::vector<Pause> pauses;                    ///< Some are of code that was thrown away.
  std::shared_ptr<const Families> families;
  size_t longest_frame = 0;

  [[nodiscard]] bool has_site(Site::Kind kind) const;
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
  bool is_mind = false;      ///< The call is then that of `handler` in minds/compiled.lua, less the slot and the id.
  bool on_gpu = false;       ///< The kernel is to run there, and may call what only a GPU has.
  bool may_cut = false;      ///< A kernel that leaves some agents to LuaJIT is better than NotCompiled.
  bool arrays_grow = false;  ///< One has outgrown its registers before.
};

/// Runs a Lua function on values that are known only in part, and keeps what is left to do as a kernel.
/// Calls are inlined, local tables become registers where they can, and the library's checks fold away where types are
/// known. Threads: only the one that may run Lua. Failure: throws NotCompiled, or Fault for what the language forbids.
[[nodiscard]] Lowered lower(const Request& request);

/// All that it can find that keeps the function from being compiled whole, at most one thing for each line.
/// With `both_ways` it also looks where a captured boolean, such as a param, does not lead at the moment.
[[nodiscard]] std::vector<NotCompiled> survey(const Request& request, bool both_ways);

}  // namespace skein::lower
