#pragma once

#include <span>
#include <string_view>

namespace skein::runtime {

/// A code, an offset or a limit on which C++ and the Lua library must agree. Lua reads it as `abi.group.NAME`.
struct SharedConstant {
  std::string_view group;
  std::string_view name;
  double value;
};

/// All of them, each taken from the declaration that C++ itself uses.
[[nodiscard]] std::span<const SharedConstant> shared_constants();

}  // namespace skein::runtime
