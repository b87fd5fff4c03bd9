// Builds the world as a model declares it, and tells the library where everything is.
#include <fmt/core.h>

#include "base/random.h"
#include "platform/assert.h"
#include "protocol/type_name.h"
#include "script/natives.h"

namespace skein::script {
namespace {

using runtime::BufferName;
using world::Kind;
using world::Storage;
using Part = BufferName::Part;

protocol::Role role_named(std::string_view name) {
  if (name == "agents") return protocol::Role::agents;
  if (name == "cells") return protocol::Role::cells;
  if (name == "globals") return protocol::Role::globals;
  SKEIN_ASSERT(name == "log");
  return protocol::Role::log;
}

void check_room_for_one_more(const world::World& world) {
  if (world.resource_count() >= kMaxResources)
    throw Fault(fmt::format("a model can have at most {} kinds and fields", kMaxResources));
}

// Argument: the space. Result: its index.
int add_space(lua_State* lua, Script& script) {
  std::vector<protocol::SpaceInfo>& spaces = script.runtime.world.spaces;
  const LuaTable given(lua, 1);
  protocol::SpaceInfo& space = spaces.emplace_back(given["dimensions"].whole());
  for (int axis = 0; axis < space.dimensions; ++axis) {
    space.size[axis] = given[axis + 1]["size"].number().value_or(1);
    space.wraps[axis] = given[axis + 1]["wraps"].truth();
    space.origin[axis] = given[axis + 1]["origin"].number().value_or(0);
  }
  space.north_up = given["is_place"].truth();
  space.crs = given["crs"].text();
  lua_pushinteger(lua, std::ssize(spaces) - 1);
  return 1;
}

// Cells and the globals have all their members from the start.
void add_fixed_members(world::World& world, Kind& kind, double count) {
  const Kind::Growth growth = kind.make_room(count);
  if (growth != Kind::Growth::fine) throw Fault(growth_cause(kind, growth));
  while (kind.count() < count) kind.append();
  world.settle(kind);
}

void push_kind(lua_State* lua, const runtime::Runtime& runtime, const Kind& kind) {
  const LuaTable made = LuaTable::push_new(lua);
  made.set("index", kind.index);
  made.set("resource", kind.resource);
  made.set("limit", world::kMaxAgents);
  made.set("past_limit", growth_cause(kind, Kind::Growth::past_limit));
  made.set("out_of_memory", growth_cause(kind, Kind::Growth::out_of_memory));

  const auto add_buffer = [&](const char* name, Part part, Storage storage) {
    push_buffer(lua, runtime, {.part = part, .resource = kind.resource, .storage = storage});
    made.take(name);
  };
  add_buffer("state", Part::state, Storage::i32);
  add_buffer("ids", Part::ids, kind.ids.storage);
  add_buffer("slots", Part::slots, kind.slots.storage);
  add_buffer("dead", Part::dead, Storage::u8);
  add_buffer("row_of_slot", Part::row_of_slot, Storage::i32);
  add_buffer("order", Part::order, Storage::i32);
}

// Arguments: the kind, and its space's index or -1. Result: its numbers and its buffers.
int add_kind(lua_State* lua, Script& script) {
  world::World& world = script.runtime.world;
  check_room_for_one_more(world);
  const LuaTable given(lua, 1);
  Kind& kind = world.add_kind({.name = given["name"].text(),
                               .role = role_named(given["role"].text()),
                               .space = int(lua_tointeger(lua, 2)),
                               .side = given["side"].number().value_or(1)});
  script.runtime.indexes.emplace_back(world, kind);
  add_fixed_members(world, kind, given["fixed_count"].number().value_or(0));
  // Only now are these sure to fit in an int.
  for (int axis = 0; axis < 3; ++axis) kind.info.squares[axis] = given["squares"][axis + 1].whole(1);
  push_kind(lua, script.runtime, kind);
  return 1;
}

protocol::FieldInfo read_field(const LuaTable& given) {
  protocol::FieldInfo info{.name = given["name"].text(),
                           .element = protocol::type_named(given["element"].text()).value(),
                           .components = given["components"].whole(),
                           .length = given["length"].whole(),
                           .meaning = given["meaning"].text()};
  given["names"].for_each([&](const LuaTable& name) { info.names.push_back(name.text()); });
  const LuaTable sides = given["sides"];
  if (!sides[2].is_nil()) sides.for_each([&](const LuaTable& side) { info.shape.push_back(side.whole()); });
  return info;
}

void push_field(lua_State* lua, const runtime::Runtime& runtime, const world::Field& field) {
  const LuaTable made = LuaTable::push_new(lua);
  made.set("resource", field.resource);
  for (int component = 0; component < std::ssize(field.columns); ++component) {
    const Storage storage = field.columns[component].storage;
    const LuaTable column = LuaTable::push_new(lua);
    push_buffer(lua, runtime, {Part::now, field.resource, component, storage});
    column.take("now");
    push_buffer(lua, runtime, {Part::next, field.resource, component, storage});
    column.take("next");
    made.append();
  }
}

// Arguments: the kind's index, the field, its first raw values, and whether it is the position.
// Result: its resource, and a list of its columns.
int add_field(lua_State* lua, Script& script) {
  world::World& world = script.runtime.world;
  check_room_for_one_more(world);
  Kind& kind = *world.kinds.at(lua_tointeger(lua, 1));
  protocol::FieldInfo info = read_field({lua, 2});
  const LuaTable first_values(lua, 3);
  const bool is_position = lua_toboolean(lua, 4) != 0;

  std::vector<double> initial;
  for (int position = 1; position <= info.components; ++position)
    initial.push_back(first_values[position].number().value_or(0));
  if (is_position) kind.info.position = int(kind.fields.size());
  push_field(lua, script.runtime, world.add_field(kind, std::move(info), initial));
  return 1;
}

// Arguments: a ref field's resource, and the index of the kind that it refers to.
int set_target(lua_State* lua, Script& script) {
  world::Field& ref = *script.runtime.world.field_of(int(lua_tointeger(lua, 1)));
  ref.info.target = int(lua_tointeger(lua, 2));
  return 0;
}

// A string to its number in the pool.
int intern(lua_State* lua, Script& script) {
  lua_pushinteger(lua, script.runtime.world.strings.intern(text_at(lua, 1)));
  return 1;
}

// And back.
int text(lua_State* lua, Script& script) {
  push_text(lua, script.runtime.world.strings.text(int32_t(lua_tointeger(lua, 1))));
  return 1;
}

// A metric's name to its last value, or nil.
int metric(lua_State* lua, Script& script) {
  const std::optional<double> value = script.options.metric(text_at(lua, 1));
  if (value) {
    lua_pushnumber(lua, *value);
  } else {
    lua_pushnil(lua);
  }
  return 1;
}

// A name to the key of its random numbers, under this run's seed.
int key_of(lua_State* lua, Script& script) {
  const int64_t key = rule_key(script.options.seed, hash_text(text_at(lua, 1)), 0, 0);
  lua_pushnumber(lua, double(key));
  return 1;
}

// A text to a whole number, whatever the seed.
int hash_of(lua_State* lua, Script& /*script*/) {
  constexpr int kSpareBits = 64 - kTextHashBits;
  lua_pushnumber(lua, double(hash_text(text_at(lua, 1)) >> kSpareBits));
  return 1;
}

}  // namespace

void add_world_natives(Script& script, const LuaTable& module) {
  add_native(script, module, "add_space", add_space);
  add_native(script, module, "add_kind", add_kind);
  add_native(script, module, "add_field", add_field);
  add_native(script, module, "set_target", set_target);
  add_native(script, module, "intern", intern);
  add_native(script, module, "text", text);
  add_native(script, module, "metric", metric);
  add_native(script, module, "key_of", key_of);
  add_native(script, module, "hash_text", hash_of);

  const LuaTable settings = LuaTable::push_new(script.lua());
  for (const auto& [name, value] : script.options.settings) settings.set(name, value);
  module.take("settings");
}

}  // namespace skein::script
