#pragma once

#include <compare>
#include <string>
#include <variant>

#include "base/maths.h"
#include "runtime/buffer_name.h"
#include "runtime/intrinsic.h"

namespace skein::ir {

/// Numbers that a rule captured in a table, as a list of doubles. It does not change while the kernel runs.
struct CapturedList {
  int number = 0;  ///< Counts the rule's lists from 0.

  friend auto operator<=>(const CapturedList&, const CapturedList&) = default;
};

/// Something outside a kernel that it reads, writes or calls. A kernel only names it; a launch says where it is.
using Symbol = std::variant<runtime::BufferName, CapturedList, const runtime::Intrinsic*, const MathFunction*>;

/// How the elements of a buffer or of a captured list are stored.
[[nodiscard]] world::Storage storage_of(const Symbol& symbol);

/// Says all that machine code may assume of it.
[[nodiscard]] std::string to_text(const Symbol& symbol);

}  // namespace skein::ir
