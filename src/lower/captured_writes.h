#pragma once

#include <optional>
#include <string>

#include "base/fault.h"
#include "lower/host.h"

namespace skein::lower {

/// An assignment to something that lives outside a function.
struct CapturedWrite {
  std::string what;  ///< "a captured table", "the global variable 'total'"
  Place place;
};

/// Whether a search follows captured tables into the functions to which they are passed.
enum class Reach : uint8_t { names, arguments };

/// The first such assignment in the text of a function, or of one that it plainly calls. It looks where `lower` may
/// have given up, and at code that may never run.
[[nodiscard]] std::optional<CapturedWrite> find_captured_write(Host& host, int function, Reach reach);

/// The report for an all-at-once module that assigns to something outside the world.
[[nodiscard]] std::string captured_write_cause(const std::string& what);

/// "the captured variable 'total'", for the name of a global or of an upvalue.
[[nodiscard]] std::string outer_variable(const syntax::Expression& name);

}  // namespace skein::lower
