#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/fault.h"

namespace skein::world {
class StringPool;
}

namespace skein::lower {

/// A place at which a kernel can fail, or warn.
struct Site {
  /// Fixed text, then perhaps a value that the kernel reports: a number, an index into `choices`, or a string's number
  /// in the world's pool.
  struct Piece {
    std::string text;
    bool has_value = false;
    std::vector<std::string> choices;
    bool is_pooled = false;
  };
  enum class Kind : uint8_t {
    fault,
    warning,  ///< No failure: the kernel notes that it came here, and goes on.
    stop,     ///< The run was told to stop.
    // At these two an agent needs LuaJIT, and has changed nothing that cannot be taken back.
    outgrown,  ///< It stores outside an array that is in registers.
    cut        ///< It has come to a statement that cannot be compiled.
  };

  /// A running function of the model or of the public library.
  struct Call {
    Place line;
    int line_defined = 0;
    std::string name;  ///< By which it was called, if by any.
  };

  Place place;
  std::vector<Piece> pieces;
  Kind kind = Kind::fault;
  std::vector<Call> trace;  ///< In a mind: the innermost first.

  /// What LuaJIT would have said.
  [[nodiscard]] std::string message(std::span<const double> values, const world::StringPool& strings) const;
};

/// "stack traceback:", and a line for each call; "" for none.
[[nodiscard]] std::string traceback_text(std::span<const Site::Call> calls);

}  // namespace skein::lower
