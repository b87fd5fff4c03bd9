// Functions of the program that hosts a run. See lua/skein/private/host/hosted.lua.
#include "script/natives.h"

namespace skein::script {
namespace {

// (name, a list of arguments) to the answer. Both are as JSON has them.
int ask_host(lua_State* lua, Script& script) {
  push_json(lua, script.options.ask_host(text_at(lua, 1), to_json(lua, 2)));
  return 1;
}

}  // namespace

void add_host_natives(Script& script, const LuaTable& module) { add_native(script, module, "ask_host", ask_host); }

}  // namespace skein::script
