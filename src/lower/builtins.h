#pragma once

#include <span>
#include <string>

#include "lower/value.h"

namespace skein::lower {

class Evaluator;
class Call;

/// A function that the compiler knows by itself, rather than by inlining its source.
struct Builtin {
  /// Where the library finds the function that LuaJIT runs in its place.
  enum class Home : uint8_t {
    lua,        ///< Lua's own, by its name: "type", "math.floor".
    library,    ///< In lua/skein/private/core/intrinsics.lua, which says what it does.
    intrinsic,  ///< A C function of src/runtime.
    maths       ///< A C function of base/maths.h.
  };

  Home home;
  std::string name;
  /// Null for one that is listed only so that the reason for giving up can name it.
  Values (*compile)(Call& call) = nullptr;
  bool changes_table = false;  ///< It changes the table that is its first argument.
  const runtime::Intrinsic* intrinsic = nullptr;
  const MathFunction* maths = nullptr;
};

/// The table of built-ins. The library reads it as it loads, and tells the host which function is which.
/// It lasts as long as the process.
[[nodiscard]] std::span<const Builtin> builtins();

Values call_builtin(Evaluator& evaluator, const Builtin& builtin, const Values& arguments,
                    const syntax::Expression* named);

}  // namespace skein::lower
