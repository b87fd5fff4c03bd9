// Builds the world as a model declares it, and tells the library where everything is.
#include <fmt/core.h>

#include <algorithm>

#include "base/maths.h"
#include "base/random.h"
#include "runtime/abi.h"
#include "runtime/intrinsics.h"
#include "script/natives.h"

namespace skein::script {
namespace {

using world::Kind;

template <class Enum, size_t kCount>
Enum named(const std::array<std::string_view, kCount>& names, const std::string& name) {
  return Enum(std::ranges::find(names, name) - names.begin());
}

void check_room_for_one_more(const world::World& world) {
  if (world.resource_count() >= kMaxResources)
    throw Fault(fmt::format("a model can have at most {} kinds and fields", kMaxResources));
}

int add_space(lua_State* lua, Script& script) {
  const LuaTable given(lua, 1);
  protocol::SpaceInfo& space = script.runtime.world.spaces.emplace_back(given["dimensions"].whole());
  for (int axis = 0; axis < space.dimensions; ++axis) {
    space.size[axis] = given[axis + 1]["size"].number().value_or(1);
    space.wraps[axis] = given[axis + 1]["wraps"].truth();
  }
  lua_pushinteger(lua, std::ssize(script.runtime.world.spaces) - 1);
  return 1;
}

int add_kind(lua_State* lua, Script& script) {
  constexpr std::array<std::string_view, 4> kRoles{"agents", "cells", "globals", "log"};
  world::World& world = script.runtime.world;
  check_room_for_one_more(world);
  const LuaTable given(lua, 1);
  Kind& kind = world.add_kind({.name = given["name"].text(),
                               .role = named<protocol::Role>(kRoles, given["role"].text()),
                               .space = int(lua_tointeger(lua, 2)),
                               .side = given["side"].number().value_or(1)});
  script.runtime.indexes.emplace_back(world, kind);
  const double members = given["fixed_count"].number().value_or(0);
  if (const Kind::Growth growth = kind.make_room(members); growth != Kind::Growth::fine)
    throw Fault(growth_cause(kind, growth));
  for (int axis = 0; axis < 3; ++axis) kind.info.squares[axis] = given["squares"][axis + 1].whole(1);
  while (kind.count() < members) kind.append();
  world.settle(kind);

  const LuaTable made = LuaTable::push_new(lua);
  made.set("index", kind.index);
  made.set("resource", kind.resource);
  made.set("limit", world::kMaxAgents);
  made.set("past_limit", growth_cause(kind, Kind::Growth::past_limit));
  made.set("out_of_memory", growth_cause(kind, Kind::Growth::out_of_memory));
  made.set_address("state", &kind.state_cell);
  made.set_address("ids", kind.ids.cell());
  made.set_address("slots", kind.slots.cell());
  made.set_address("dead", kind.dead.cell());
  made.set_address("row_of_slot", kind.row_of_slot.cell());
  made.set_address("order", kind.order.cell());
  return 1;
}

// Arguments: the kind's index, the field, its first raw values, and whether it is the position.
int add_field(lua_State* lua, Script& script) {
  constexpr std::array<std::string_view, 9> kElements{"f64",  "f32",    "i32",  "u8", "q16",
                                                      "bool", "string", "enum", "ref"};
  world::World& world = script.runtime.world;
  check_room_for_one_more(world);
  Kind& kind = *world.kinds.at(lua_tointeger(lua, 1));
  if (lua_toboolean(lua, 4) != 0) kind.info.position = int(kind.fields.size());
  const LuaTable given(lua, 2), firsts(lua, 3);
  protocol::FieldInfo info{.name = given["name"].text(),
                           .element = named<protocol::Element>(kElements, given["element"].text()),
                           .components = given["components"].whole(),
                           .length = given["length"].whole(),
                           .meaning = given["meaning"].text()};
  given["names"].for_each([&](const LuaTable& name) { info.names.push_back(name.text()); });
  std::vector<double> initial(info.components);
  for (int i = 0; i < info.components; ++i) initial[i] = firsts[i + 1].number().value_or(0);
  const world::Field& field = world.add_field(kind, std::move(info), initial);

  const LuaTable made = LuaTable::push_new(lua);
  made.set("resource", field.resource);
  for (const world::Column& column : field.columns) {
    const LuaTable entry = LuaTable::push_new(lua);
    entry.set_address("now", column.cell());
    entry.set_address("next", column.next_cell());
    entry.set("memory", int(column.storage));
    made.append();
  }
  return 1;
}

int set_target(lua_State* lua, Script& script) {
  script.runtime.world.field_of(int(lua_tointeger(lua, 1)))->info.target = int(lua_tointeger(lua, 2));
  return 0;
}

int intern(lua_State* lua, Script& script) {
  return lua_pushinteger(lua, script.runtime.world.strings.intern(text_at(lua, 1))), 1;
}

int text(lua_State* lua, Script& script) {
  return push_text(lua, script.runtime.world.strings.text(int32_t(lua_tointeger(lua, 1)))), 1;
}

int metric(lua_State* lua, Script& script) {
  const std::optional<double> value = script.options.metric(text_at(lua, 1));
  return value ? lua_pushnumber(lua, *value) : lua_pushnil(lua), 1;
}

int key_of(lua_State* lua, Script& script) {
  return lua_pushnumber(lua, double(rule_key(script.options.seed, hash_text(text_at(lua, 1)), 0, 0))), 1;
}

int hash_of(lua_State* lua, Script& /*script*/) {
  return lua_pushnumber(lua, double(hash_text(text_at(lua, 1)) >> 16)), 1;
}

}  // namespace

void add_world_natives(Script& script, const LuaTable& module) {
  lua_State* lua = script.lua();
  for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Native>>{{"add_space", add_space},
                                                                                            {"add_kind", add_kind},
                                                                                            {"add_field", add_field},
                                                                                            {"set_target", set_target},
                                                                                            {"intern", intern},
                                                                                            {"text", text},
                                                                                            {"metric", metric},
                                                                                            {"key_of", key_of},
                                                                                            {"hash_text", hash_of}})
    add_native(script, module, name, function);
  module.set_address("worker", &script.worker);
  module.set_address("touched", script.touched.data());
  module.set_address("tick", &script.runtime.tick_cell);

  const LuaTable settings = LuaTable::push_new(lua);
  for (const auto& [name, value] : script.options.settings) settings.set(name, value);
  module.take("settings");

  const LuaTable constants = LuaTable::push_new(lua);
  std::vector<runtime::SharedConstant> all(runtime::shared_constants().begin(), runtime::shared_constants().end());
  all.push_back({"passes", "UNTIL_STABLE", RuleInfo::kUntilStable});
  for (const runtime::SharedConstant& constant : all) {
    const LuaTable entry = LuaTable::push_new(lua);
    entry.set("group", constant.group);
    entry.set("name", constant.name);
    entry.set("value", constant.value);
    constants.append();
  }
  module.take("constants");

  const LuaTable intrinsics = LuaTable::push_new(lua);
  for (const runtime::Intrinsic& intrinsic : runtime::intrinsics()) {
    const LuaTable entry = LuaTable::push_new(lua);
    entry.set("name", intrinsic.name);
    entry.set("signature", intrinsic.signature);
    entry.set_address("address", intrinsic.address);
    intrinsics.append();
  }
  module.take("intrinsics");

  const LuaTable maths = LuaTable::push_new(lua);
  for (const MathFunction& function : math_functions()) {
    const LuaTable entry = LuaTable::push_new(lua);
    entry.set("name", function.name);
    entry.set("arguments", function.arguments);
    entry.set_address("address", function.code[0]);
    maths.append();
  }
  module.take("maths");
}

}  // namespace skein::script
