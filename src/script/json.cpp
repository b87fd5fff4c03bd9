// Lua values to and from JSON.
#include <cmath>
#include <nlohmann/json.hpp>

#include "script/natives.h"

namespace skein::script {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 64;

// A whole number is written without a point. -0 is not one, since it would lose its sign.
json read_number(double number) {
  const bool is_negative_zero = number == 0 && std::signbit(number);
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p53 && !is_negative_zero;
  return is_whole ? json(int64_t(number)) : json(number);
}

json read(lua_State* lua, const LuaTable& value, int depth);

// A table is a list if it has as many entries as its length.
json read_table(lua_State* lua, const LuaTable& table, int depth) {
  json members = json::object();
  table.for_each_entry([&](const LuaTable& key, const LuaTable& value) {
    json member = read(lua, value, depth + 1);
    lua_pushvalue(lua, key.index());  // Reading a number's text changes it, so this reads a copy.
    members[text_at(lua, -1)] = std::move(member);
  });
  if (members.size() != size_t(table.size())) return members;

  json list = json::array();
  for (int position = 1; position <= table.size(); ++position)
    list.push_back(std::move(members[std::to_string(position)]));
  return list;
}

json read(lua_State* lua, const LuaTable& value, int depth) {
  if (depth > kMaxDepth) throw Fault("this table nests too deep, or holds itself");
  switch (lua_type(lua, value.index())) {
    case LUA_TBOOLEAN: return value.truth();
    case LUA_TSTRING: return value.text();
    case LUA_TNUMBER: return read_number(lua_tonumber(lua, value.index()));
    case LUA_TTABLE: return read_table(lua, value, depth);
    default: return nullptr;
  }
}

void push(lua_State* lua, const json& value, int depth) {
  if (depth > kMaxDepth) throw Fault("this JSON nests too deep");
  lua_checkstack(lua, LUA_MINSTACK);
  if (value.is_null()) {
    lua_pushlightuserdata(lua, nullptr);
  } else if (value.is_boolean()) {
    lua_pushboolean(lua, value.get<bool>() ? 1 : 0);
  } else if (value.is_number()) {
    lua_pushnumber(lua, value.get<double>());
  } else if (value.is_string()) {
    push_text(lua, value.get_ref<const std::string&>());
  } else {
    const LuaTable table = LuaTable::push_new(lua);
    for (const auto& item : value.items()) {
      push(lua, item.value(), depth + 1);
      if (value.is_array()) {
        table.append();
      } else {
        table.take(item.key());
      }
    }
  }
}

}  // namespace

std::string to_json(lua_State* lua, int index) {
  constexpr int kOnOneLine = -1;
  const StackGuard guard(lua);
  return read(lua, {lua, index}, 0).dump(kOnOneLine, ' ', false, json::error_handler_t::replace);
}

void push_json(lua_State* lua, const std::string& text) {
  const json value = json::parse(text, nullptr, false);
  if (value.is_discarded()) throw Fault("this is not JSON");
  push(lua, value, 0);
}

}  // namespace skein::script
