#pragma once

#include "script/lua_table.h"
#include "script/script.h"

namespace skein::script {

/// A function of `skein.native`, the library's way into C++. It may throw Fault, which becomes an error in Lua.
using Native = int (*)(lua_State*, Script&);

void add_native(Script& script, const LuaTable& module, const std::string& name, Native function);

/// Each topic adds its own.
void add_world_natives(Script& script, const LuaTable& module);
void add_data_natives(Script& script, const LuaTable& module);
void add_code_natives(Script& script, const LuaTable& module);
void add_map_natives(Script& script, const LuaTable& module);

/// Reads what `entries.load` returned.
[[nodiscard]] Declarations read_declarations(const LuaTable& declared);

/// JSON's null is a light userdata. An empty table is a list.
[[nodiscard]] std::string to_json(lua_State* lua, int index);
void push_json(lua_State* lua, const std::string& json);

/// The compiler's view of the state, with the top `count` values of the stack named in `call`.
[[nodiscard]] std::unique_ptr<ir::Host> open_host(Script& script, lua_State* lua, int count,
                                                  std::vector<ir::HostValue>& call);
/// The tree of the function at `index`, or null.
[[nodiscard]] const syntax::Function* definition_of(const Script& script, lua_State* lua, int index);

}  // namespace skein::script
