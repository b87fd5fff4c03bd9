#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/fault.h"

namespace skein::lower {

/// A place at which a kernel can fail, or warn.
struct Site {
  /// Fixed text, then perhaps a value that the kernel reports: a number, or an index into `choices`.
  struct Piece {
    std::string text;
    bool has_value = false;
    std::vector<std::string> choices;
  };
  enum class Kind : uint8_t {
    fault,
    warning,   ///< No failure: the kernel notes that it came here, and goes on.
    stop,      ///< The run was told to stop.
    hand_over  ///< No fault: this agent needs LuaJIT, and has changed nothing yet.
  };

  Place place;
  std::vector<Piece> pieces;
  Kind kind = Kind::fault;

  /// What LuaJIT would have said.
  [[nodiscard]] std::string message(std::span<const double> values) const;
};

}  // namespace skein::lower
