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

/// Where LuaJIT has integers, `-x` and `x * y` give 0 for some that should give -0. For those this is the operand that
/// must first be made a double, which is the last. Otherwise it is null.
[[nodiscard]] const Expression* operand_to_make_double(const Expression& operation);

/// The source with each such operand as the argument of a global function. Lines stay as they are.
[[nodiscard]] std::string with_doubles_made_by(std::string_view function, const Chunk& chunk);

}  // namespace skein::syntax
