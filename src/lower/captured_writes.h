#pragma once

#include <string>

#include "syntax/tree.h"

namespace skein::lower {

/// The report for an all-at-once module that assigns to something outside the world.
[[nodiscard]] std::string captured_write_cause(const std::string& what);

/// "the captured variable 'total'", for the name of a global or of an upvalue.
[[nodiscard]] std::string outer_variable(const syntax::Expression& name);

}  // namespace skein::lower
