#pragma once

#include "script/lua_table.h"
#include "script/script.h"

// What the files of this folder share.
namespace skein::script {

/// Of what `native.hash_text` gives.
constexpr int kTextHashBits = 48;

/// A function of `skein.native`, the library's way into C++. It returns how many results it has pushed.
/// It may throw Fault, which becomes an error in Lua.
using Native = int (*)(lua_State*, Script&);

void add_native(Script& script, const LuaTable& module, const std::string& name, Native function);

/// Each topic adds its own.
void add_abi(Script& script, const LuaTable& module);
void add_world_natives(Script& script, const LuaTable& module);
void add_data_natives(Script& script, const LuaTable& module);
void add_host_natives(Script& script, const LuaTable& module);
void add_code_natives(Script& script, const LuaTable& module);
void add_map_natives(Script& script, const LuaTable& module);
void add_place_natives(Script& script, const LuaTable& module);
void add_mind_natives(Script& script, const LuaTable& module);

/// Pushes the table from which the library makes a view.
void push_buffer(lua_State* lua, const runtime::Runtime& runtime, const runtime::BufferName& name);
/// The buffer that such a table, or the view, stands for.
[[nodiscard]] runtime::BufferName read_buffer(const LuaTable& view);
/// What the library has said that the function at `index` is, or null.
[[nodiscard]] const lower::Builtin* builtin_at(lua_State* lua, int index);

/// Reads what `entries.load` returned.
[[nodiscard]] Declarations read_declarations(const LuaTable& declared);

/// JSON's null is a light userdata. An empty table is a list.
[[nodiscard]] std::string to_json(lua_State* lua, int index);
void push_json(lua_State* lua, const std::string& json);

/// The compiler's view of the state, with the top `count` values of the stack named in `call`.
[[nodiscard]] std::unique_ptr<lower::Host> open_host(Script& script, lua_State* lua, int count,
                                                     std::vector<lower::HostValue>& call);

}  // namespace skein::script
