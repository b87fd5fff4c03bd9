#pragma once

#include <set>
#include <string>

#include "syntax/tree.h"

namespace skein::syntax {

/// The start of the name of a last parameter that tells apart the functions of one line. Its number follows.
constexpr std::string_view kStamp = "_sk_function_";

/// Source that does what the chunk does, line for line, but repeatably and so that it can be stopped.
/// It is called with these helpers and returns the chunk's function:
///   notes         a table, so that a function spends only one of its upvalues on these four:
///     poll()      called every few thousand loop turns and calls; returns how many until the next
///     stored(t)   called after each assignment to an entry of `t`; without `t`, of a table that is not known
///     peek(t, k)  `t[k]`, to be given to `stored`, found without running any of the model's code
///     spread(...) returns its arguments, which end a table constructor
///   power(a, b)   for `^`, on which LuaJIT's traces and interpreter differ
///   start(x)      for a loop's start and step, where the sign of a zero or a NaN would show
///   key(k)        for computed table keys, so that equal agents are one key
///   length(x)     for `#`, which in Lua 5.1 ignores a table's metatable
///   pass(...)     returns its arguments
/// `return f()` stays a tail call unless f's name is in `may_fail`: there the caller's line must stay on the stack.
[[nodiscard]] std::string rewrite(const Chunk& chunk, const std::set<std::string>& may_fail);

}  // namespace skein::syntax
