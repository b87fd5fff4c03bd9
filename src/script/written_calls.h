#pragma once

#include "base/fault.h"
#include "syntax/tree.h"

struct lua_State;

// What a model's source shows of its calls, and their arguments at run time do not. Calls are known only by their
// names here, so a function of the model's own may be taken for one of the library's.
namespace skein::script {

/// Tells `watch` in core/calls.lua the most arguments that a model's file writes in a call of each name. An object
/// before a colon counts as one, and so does a last argument that gives several values. Call it before the file is
/// rewritten.
void announce_calls(lua_State* lua, const syntax::Chunk& chunk);

/// Points to the third argument of `Kind:sum`, if the fault is of a number in a vector's place and this file sums a
/// function without that argument. It looks only at the text, so it says the same of a kernel's fault and of LuaJIT's.
void advise_on_empty_sum(const syntax::Chunk& chunk, Fault& fault);

/// The names that a chunk gives to `require` in writing.
[[nodiscard]] std::vector<std::string> written_requires(const syntax::Chunk& chunk);

}  // namespace skein::script
