#pragma once

#include <string>

#include "syntax/call_sites.h"

namespace skein::syntax {

/// The start of the name of a last parameter that tells apart the functions of one line. Its number follows.
constexpr std::string_view kStamp = "_sk_function_";

/// Source that does what the chunk does, line for line, but repeatably and so that it can be stopped and saved.
/// It is called with these helpers and returns the chunk's function:
///   notes            a table, so that a function spends only one of its upvalues on these:
///     poll()         called every few thousand loop turns and calls; returns how many until the next
///     stored(t)      called after each assignment to an entry of `t`; without `t`, of a table that is not known
///     peek(t, k)     `t[k]`, to be given to `stored`, found without running any of the model's code
///     storing(t, ...)  for a table that cannot be found so: returns `t`, the computed start of its path, whose names
///                    follow
///     stored_somewhere()  called after such an assignment
///     assigned(x)    called after each assignment to a variable `x` of an outer function: see core/collector.lua
///     spread(...)    returns its arguments, which end a table constructor
///     marked(n, ...) returns all its arguments but the first, which tells one call from another: see CallSites
///     double(x), double_or_nil(x), with_double(x, name)  for what `operand_to_make_double` gives
///   power(a, b)      for `^`, on which LuaJIT's traces and interpreter differ
///   start(x)         for a loop's start and step, where the sign of a zero or a NaN would show
///   key(k)           for computed table keys, so that equal agents are one key
///   length(x)        for `#`, which in Lua 5.1 ignores a table's metatable
///   pass(...)        returns its arguments
[[nodiscard]] std::string rewrite(const CallSites& sites);

}  // namespace skein::syntax
