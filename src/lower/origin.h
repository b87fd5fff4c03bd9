#pragma once

#include <string>

#include "syntax/tree.h"

namespace skein::lower {

/// What LuaJIT's errors call a value, such as the field 'pal'. Where they have no name for it, `sort` is empty.
struct Origin {
  std::string sort;
  std::string name = "?";
};

/// `value` may be null.
[[nodiscard]] Origin origin_of(const syntax::Expression* value, const syntax::Function* within);

}  // namespace skein::lower
