#include <cmath>
#include <nlohmann/json.hpp>

#include "script/natives.h"

namespace skein::script {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 64;

json read(lua_State* lua, int index, int depth) {
  if (depth > kMaxDepth) throw Fault("this table nests too deep, or holds itself");
  const StackGuard guard(lua);
  const LuaTable value(lua, index);
  switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: return value.truth();
    case LUA_TSTRING: return value.text();
    case LUA_TNUMBER: {
      const double number = lua_tonumber(lua, index);
      const bool whole =
          number == std::floor(number) && std::abs(number) < 0x1p53 && !(number == 0 && std::signbit(number));
      return whole ? json(int64_t(number)) : json(number);
    }
    case LUA_TTABLE: break;
    default: return nullptr;
  }
  lua_checkstack(lua, LUA_MINSTACK);
  json members = json::object();
  for (lua_pushnil(lua); lua_next(lua, value.index()) != 0; lua_pop(lua, 2)) {
    json member = read(lua, lua_gettop(lua), depth + 1);
    lua_pushvalue(lua, -2);
    members[text_at(lua, -1)] = std::move(member);
  }
  if (members.size() != size_t(value.size())) return members;
  json list = json::array();
  for (int position = 1; position <= value.size(); ++position)
    list.push_back(std::move(members[std::to_string(position)]));
  return list;
}

void push(lua_State* lua, const json& value, int depth) {
  if (depth > kMaxDepth) throw Fault("this JSON nests too deep");
  lua_checkstack(lua, LUA_MINSTACK);
  if (value.is_null()) return lua_pushlightuserdata(lua, nullptr);
  if (value.is_boolean()) return lua_pushboolean(lua, value.get<bool>() ? 1 : 0);
  if (value.is_number()) return lua_pushnumber(lua, value.get<double>());
  if (value.is_string()) return push_text(lua, value.get_ref<const std::string&>());
  const LuaTable table = LuaTable::push_new(lua);
  for (const auto& item : value.items()) {
    push(lua, item.value(), depth + 1);
    value.is_array() ? table.append() : table.take(item.key());
  }
}

}  // namespace

std::string to_json(lua_State* lua, int index) {
  return read(lua, index, 0).dump(-1, ' ', false, json::error_handler_t::replace);
}

void push_json(lua_State* lua, const std::string& text) {
  const json value = json::parse(text, nullptr, false);
  if (value.is_discarded()) throw Fault("this is not JSON");
  push(lua, value, 0);
}

}  // namespace skein::script
