// Hands the library all that it shares with C++: constants, the table of built-ins, and pointers with their C types.
// lua/skein/private/core/ reads them.
#include "runtime/abi.h"

#include "lower/builtins.h"
#include "script/natives.h"

namespace skein::script {
namespace {

using lower::Builtin;
using runtime::BufferName;

// In the registry: a table from each function that is a built-in to its place in lower::builtins().
constexpr const char* kBuiltinNumbers = "skein.builtins";

// Gives a table what `ffi.cast` needs.
void set_pointer(lua_State* lua, const LuaTable& table, std::string_view c_type, const void* address) {
  table.set("c_type", c_type);
  push_address(lua, address);
  table.take("address");
}

void push_pointer(lua_State* lua, std::string_view c_type, const void* address) {
  set_pointer(lua, LuaTable::push_new(lua), c_type, address);
}

const char* cell_type(world::Storage storage) {
  switch (storage) {
    case world::Storage::f64: return "double**";
    case world::Storage::f32: return "float**";
    case world::Storage::i32: return "int32_t**";
    case world::Storage::u8: return "uint8_t**";
  }
  return "";
}

const char* name_of(Builtin::Home home) {
  switch (home) {
    case Builtin::Home::lua: return "lua";
    case Builtin::Home::library: return "library";
    case Builtin::Home::intrinsic: return "intrinsic";
    case Builtin::Home::maths: return "maths";
  }
  return "";
}

void push_constants(lua_State* lua) {
  const LuaTable list = LuaTable::push_new(lua);
  const auto add = [&](const runtime::SharedConstant& constant) {
    const LuaTable entry = LuaTable::push_new(lua);
    entry.set("group", constant.group);
    entry.set("name", constant.name);
    entry.set("value", constant.value);
    list.append();
  };
  for (const runtime::SharedConstant& constant : runtime::shared_constants()) add(constant);
  add({"passes", "UNTIL_STABLE", RuleInfo::kUntilStable});
  add({"text", "HASHES", double(uint64_t{1} << kTextHashBits)});
}

void push_builtins(lua_State* lua) {
  const LuaTable list = LuaTable::push_new(lua);
  for (const Builtin& builtin : lower::builtins()) {
    const LuaTable entry = LuaTable::push_new(lua);
    entry.set("home", name_of(builtin.home));
    entry.set("name", builtin.name);
    if (builtin.intrinsic != nullptr) set_pointer(lua, entry, builtin.intrinsic->c_type(), builtin.intrinsic->address);
    if (builtin.maths != nullptr) {
      const char* c_type = builtin.maths->arguments == 1 ? "double (*)(double)" : "double (*)(double, double)";
      set_pointer(lua, entry, c_type, builtin.maths->code[0]);
    }
    list.append();
  }
}

}  // namespace

void push_buffer(lua_State* lua, const runtime::Runtime& runtime, const BufferName& name) {
  const LuaTable made = LuaTable::push_new(lua);
  set_pointer(lua, made, cell_type(name.storage), cell_of(runtime, name));
  made.set("part", int(name.part));
  made.set("resource", name.resource);
  made.set("component", name.component);
  made.set("storage", int(name.storage));
}

BufferName read_buffer(const LuaTable& view) {
  return {.part = BufferName::Part(view["part"].whole()),
          .resource = view["resource"].whole(),
          .component = view["component"].whole(),
          .storage = world::Storage(view["storage"].whole())};
}

const Builtin* builtin_at(lua_State* lua, int index) {
  const StackGuard guard(lua);
  const LuaTable function(lua, index);
  lua_getfield(lua, LUA_REGISTRYINDEX, kBuiltinNumbers);
  lua_pushvalue(lua, function.index());
  lua_rawget(lua, -2);
  const LuaTable position(lua, -1);
  return position.is_nil() ? nullptr : &lower::builtins()[position.whole() - 1];
}

void add_abi(Script& script, const LuaTable& module) {
  lua_State* lua = script.lua();
  push_constants(lua);
  module.take("constants");
  push_builtins(lua);
  module.take("builtins");

  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, LUA_REGISTRYINDEX, kBuiltinNumbers);
  module.take("builtin_numbers");

  push_pointer(lua, "void*", &script.worker);
  module.take("worker");
  push_pointer(lua, "double*", &script.runtime.round.turn.words);
  module.take("turn");
  static_assert(std::is_same_v<decltype(script.touched)::value_type, uint16_t>);
  push_pointer(lua, "uint16_t*", script.touched.data());
  module.take("touched");
  push_buffer(lua, script.runtime, {.part = BufferName::Part::tick});
  module.take("tick");
}

}  // namespace skein::script
