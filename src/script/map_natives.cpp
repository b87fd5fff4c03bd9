// Reads a map's file into a kind of cells, and declares maps, their links and networks.
#include <algorithm>
#include <memory>
#include <string>

#include "data/text_file.h"
#include "runtime/maps.h"
#include "runtime/networks.h"
#include "script/natives.h"
#include "space/map_file.h"

namespace skein::script {
namespace {

// Results: the width, the height, and the walls as a string of bytes.
int read_map(lua_State* lua, Script& script) {
  const std::string name = text_at(lua, 1);
  const space::MapFile map = space::read_map(script.sources.shown(name), script.sources.read(name, kMaxFileBytes));
  lua_pushinteger(lua, map.width);
  lua_pushinteger(lua, map.height);
  push_text(lua, std::string(map.blocked.begin(), map.blocked.end()));
  return 3;
}

const world::Field& field_at(lua_State* lua, Script& script, int index) {
  return *script.runtime.world.field_of(static_cast<int>(lua_tointeger(lua, index)));
}

// The resources of `from`, `to` and any cost, and then `both_ways`.
runtime::LinkFields link_fields_at(lua_State* lua, Script& script, int first) {
  const world::Field* cost = lua_isnil(lua, first + 2) ? nullptr : &field_at(lua, script, first + 2);
  return {field_at(lua, script, first), field_at(lua, script, first + 1), cost, lua_toboolean(lua, first + 3) != 0};
}

// Arguments: the resource of `blocked`, and the walls or nil. Result: the map's index.
int add_map(lua_State* lua, Script& script) {
  const world::Field& blocked = field_at(lua, script, 1);
  std::ranges::copy(text_at(lua, 2), blocked.columns[0].as<uint8_t>());
  auto& maps = script.runtime.routing.maps;
  maps.push_back(std::make_unique<runtime::Map>(blocked, script.runtime.world.stop));
  lua_pushinteger(lua, std::ssize(maps) - 1);
  return 1;
}

// Arguments: the map's index, and the resource of a field.
int add_map_cost(lua_State* lua, Script& script) {
  script.runtime.routing.maps[lua_tointeger(lua, 1)]->add_cost(field_at(lua, script, 2));
  return 0;
}

// Arguments: the map's index, and the fields of the links.
int add_map_links(lua_State* lua, Script& script) {
  script.runtime.routing.maps[lua_tointeger(lua, 1)]->add_links(script.runtime.world, link_fields_at(lua, script, 2));
  return 0;
}

// Arguments: the fields of the links. Result: the network's index.
int add_network(lua_State* lua, Script& script) {
  auto& networks = script.runtime.routing.networks;
  networks.push_back(std::make_unique<runtime::Network>(script.runtime.world, link_fields_at(lua, script, 1)));
  lua_pushinteger(lua, std::ssize(networks) - 1);
  return 1;
}

}  // namespace

void add_map_natives(Script& script, const LuaTable& module) {
  add_native(script, module, "read_map", read_map);
  add_native(script, module, "add_map", add_map);
  add_native(script, module, "add_map_cost", add_map_cost);
  add_native(script, module, "add_map_links", add_map_links);
  add_native(script, module, "add_network", add_network);
}

}  // namespace skein::script
