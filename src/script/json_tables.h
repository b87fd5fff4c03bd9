#pragma once

#include <string>

#include "script/lua_table.h"

namespace skein::script {

/// Pushes a model's JSON text as a Lua value. Null is nil, but in a list it is `sk.null`, which keeps the list whole.
/// Throws a Fault that names the line of `file`.
void push_json_data(lua_State* lua, const std::string& text, const std::string& file);

}  // namespace skein::script
