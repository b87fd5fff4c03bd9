#pragma once

#include "syntax/tree.h"

// When LuaJIT works out an operand, where something that comes after it in the source may pause.
namespace skein::syntax {

/// How many values a `for` keeps from turn to turn.
constexpr size_t kLoopStates = 3;

/// The local of `function` that the expression is no more than a name for, or null. As the left operand of arithmetic
/// or of a comparison, or as the table of an index, such a local is read only after the other operand.
[[nodiscard]] const Local* plain_local(const Expression& value, const Function& function);

/// Whether the left operand of a binary expression is worked out and kept in a slot while the right one is.
[[nodiscard]] bool keeps_left_operand(const Expression& binary, const Function& function);

}  // namespace skein::syntax
