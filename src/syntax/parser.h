#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "syntax/tree.h"

namespace skein::syntax {

/// Parses LuaJIT's dialect of Lua 5.1 and resolves each name to its local. Drops a byte-order mark and a `#!` line,
/// and takes any line ends. Throws Fault.
[[nodiscard]] std::unique_ptr<Chunk> parse(std::string name, std::string_view source, Author author = Author::model);

}  // namespace skein::syntax
