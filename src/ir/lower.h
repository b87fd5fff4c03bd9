#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "base/fault.h"
#include "ir/captures.h"
#include "ir/kernel.h"

namespace skein::ir {

/// A place at which a kernel can fail.
struct Site {
  /// Fixed text, then a value that the kernel reports: a number, or an index into `choices`.
  struct Piece {
    std::string text;
    bool has_value = false;
    std::vector<std::string> choices;
  };
  Place place;
  std::vector<Piece> pieces;
  enum class Kind : uint8_t {
    fault,
    stop,      ///< The run was told to stop.
    hand_over  ///< No fault: this agent needs LuaJIT, and has changed nothing yet.
  } kind = Kind::fault;

  [[nodiscard]] std::string message(std::span<const double> values) const;
};

/// The most values that one failure reports.
constexpr size_t kMaxFailureValues = 8;

struct Lowered {
  Kernel kernel;
  std::vector<Site> sites;
  std::unique_ptr<Captures> captures;
  /// What the library said of each resource through `touch`: its bits, and where each bit was first set.
  struct Touch {
    int bits = 0;
    std::map<int, Place> places;
  };
  std::map<int, Touch> touched;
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
/// Throws NotCompiled, or Fault for what the language forbids.
[[nodiscard]] Lowered lower(const Request& request);

/// Throws Fault if the text of a function, or of one that it plainly calls, assigns to something captured.
/// It looks where `lower` may have given up.
void refuse_captured_writes(Host& host, int function);

/// The report for such an assignment.
[[nodiscard]] std::string captured_write_cause(const std::string& what);

}  // namespace skein::ir
