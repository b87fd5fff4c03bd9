// Reads a map's file into a kind of cells.
#include <algorithm>
#include <string>

#include "data/text_file.h"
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

// Arguments: the resource of `blocked`, and the walls. Result: the map's index.
int add_map(lua_State* lua, Script& script) {
  const world::Field& blocked = *script.runtime.world.field_of(static_cast<int>(lua_tointeger(lua, 1)));
  std::ranges::copy(text_at(lua, 2), blocked.columns[0].as<uint8_t>());
  script.runtime.maps.emplace_back(blocked, script.runtime.world.stop);
  lua_pushinteger(lua, std::ssize(script.runtime.maps) - 1);
  return 1;
}

}  // namespace

void add_map_natives(Script& script, const LuaTable& module) {
  add_native(script, module, "read_map", read_map);
  add_native(script, module, "add_map", add_map);
}

}  // namespace skein::script
