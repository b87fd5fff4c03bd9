// Loads a model's code, and finds places in it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "base/random.h"
#include "data/text_file.h"
#include "script/natives.h"

namespace skein::script {
namespace {

Place shown_line(lua_State* lua, const Script& script) {
  const Place line = script.running_line(lua);
  return line.line == 0 ? line : Place{script.sources.chunk(line.file)->name, line.line};
}

// How Lua starts a message.
int where(lua_State* lua, Script& script) {
  const Place line = script.running_line(lua);
  return push_text(lua, line.line == 0 ? "" : fmt::format("{}:{}: ", line.file, line.line)), 1;
}

int place(lua_State* lua, Script& script) {
  const Place line = shown_line(lua, script);
  const LuaTable made = LuaTable::push_new(lua);
  made.set("file", line.file);
  made.set("line", line.line);
  return 1;
}

// The lines of the model and its libraries that a coroutine, or else the caller, is at: the innermost first.
int frames(lua_State* lua, Script& script) {
  constexpr int kDeepest = 400;
  lua_State* thread = lua_isthread(lua, 1) ? lua_tothread(lua, 1) : lua;
  const LuaTable list = LuaTable::push_new(lua);
  lua_Debug frame;
  for (int level = 0; level < kDeepest && lua_getstack(thread, level, &frame) != 0; ++level) {
    lua_getinfo(thread, "Sln", &frame);
    if (frame.linedefined < 0 || frame.source[0] != '=') continue;
    const syntax::Author author = script.sources.author(frame.source + 1);
    if (author == syntax::Author::engine) continue;
    const LuaTable made = LuaTable::push_new(lua);
    made.set("file", script.sources.chunk(frame.source + 1)->name);
    made.set("line", frame.currentline);
    made.set("defined", frame.linedefined);
    made.set("author", author == syntax::Author::model ? "model" : "library");
    if (frame.name != nullptr) made.set("name", frame.name);
    list.append();
  }
  return 1;
}

int site(lua_State* lua, Script& script) {
  const Place line = shown_line(lua, script);
  const auto found = std::ranges::find_if(
      script.sites, [&](const Place& each) { return each.line == line.line && each.file == line.file; });
  lua_pushinteger(lua, -2 - (found - script.sites.begin()));
  if (found == script.sites.end()) script.sites.push_back(line);
  return 1;
}

int load_module(lua_State* lua, Script& script) {
  const std::string wanted = text_at(lua, 1);
  std::string path = wanted;
  if (path.find('/') == std::string::npos) std::ranges::replace(path, '.', '/');
  for (const std::string& name : {path + ".lua", path + "/init.lua"}) {
    if (Sources::built_in(name) && script.sources.author(name) == syntax::Author::library)
      return script.push_chunk(lua, name, *script.sources.chunk(name)), 1;
    if (name.starts_with("skein/") || !script.sources.exists(name)) continue;
    const std::string source = decode_text(script.sources.read(name, kMaxSourceBytes), script.sources.shown(name));
    return script.push_chunk(lua, name, script.sources.add(name, source)), 1;
  }
  throw Fault(fmt::format("cannot require '{}': there is no {}.lua beside the model", wanted, path));
}

// As Lua's loadstring: the function, or nil and why not.
int load_text(lua_State* lua, Script& script) {
  const std::string source = text_at(lua, 1), name = fmt::format("[{} {:x}]", text_at(lua, 2), hash_text(source));
  try {
    if (lua_type(lua, 1) != LUA_TSTRING) throw Fault("only text can be loaded");
    return script.push_chunk(lua, name, script.sources.add(name, source)), 1;
  } catch (const Fault& fault) {
    lua_pushnil(lua);
    return push_text(lua, fault.cause), 2;
  }
}

// Arguments: the name of an entry, the key, and what to call the entry with. Results: whether it ran, and what it gave.
int run_compiled(lua_State* lua, Script& script) {
  const std::string entry = text_at(lua, 1);
  const int last = lua_gettop(lua);
  const auto open = [&](std::vector<ir::HostValue>& call) {
    const StackGuard guard(lua);
    script.push_entry(lua, entry.c_str());
    for (int argument = 3; argument <= last; ++argument) lua_pushvalue(lua, argument);
    return open_host(script, lua, last - 1, call);
  };
  const std::optional<std::vector<double>> results = script.options.run_compiled({open}, int64_t(lua_tonumber(lua, 2)));
  lua_pushboolean(lua, results ? 1 : 0);
  for (const double result : results.value_or(std::vector<double>{})) lua_pushnumber(lua, result);
  return lua_gettop(lua) - last;
}

// The same for all closures of one function.
int definition(lua_State* lua, Script& script) {
  const syntax::Function* function = definition_of(script, lua, 1);
  return push_text(lua, fmt::format(
                            "{}", reinterpret_cast<uintptr_t>(function != nullptr ? function : lua_topointer(lua, 1)))),
         1;
}

int nearest(lua_State* lua, Script& /*script*/) {
  std::vector<std::string> names;
  LuaTable(lua, 2).for_each([&](const LuaTable& name) { names.push_back(name.text()); });
  return push_text(lua, nearest_name(text_at(lua, 1), names)), 1;
}

int may_fail(lua_State* lua, Script& script) { return script.may_fail.insert(text_at(lua, 1)), 0; }

int halt_cause(lua_State* lua, Script& script) { return push_text(lua, script.options.halt_cause()), 1; }

int print(lua_State* lua, Script& /*script*/) {
  const std::string line = text_at(lua, 1);
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);  // Or a pipe would show nothing of a model that is stuck.
  return 0;
}

}  // namespace

void add_code_natives(Script& script, const LuaTable& module) {
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, Native>>{{"where", where},
                                                             {"place", place},
                                                             {"site", site},
                                                             {"frames", frames},
                                                             {"load_module", load_module},
                                                             {"load_text", load_text},
                                                             {"run_compiled", run_compiled},
                                                             {"definition", definition},
                                                             {"nearest_name", nearest},
                                                             {"may_fail", may_fail},
                                                             {"halt_cause", halt_cause},
                                                             {"print", print}})
    add_native(script, module, name, function);
  lua_pushlightuserdata(script.lua(), nullptr);
  module.take("null");
  lua_newtable(script.lua());
  lua_pushvalue(script.lua(), -1);
  lua_setfield(script.lua(), LUA_REGISTRYINDEX, "skein.builtins");
  module.take("builtins");
}

}  // namespace skein::script
