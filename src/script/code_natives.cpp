// Loads a model's code, and finds places in it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "base/random.h"
#include "script/code.h"
#include "script/frames.h"
#include "script/natives.h"

namespace skein::script {
namespace {

// How Lua starts a message: "file:line: ", or "".
int where(lua_State* lua, Script& script) {
  const Place line = running_line(script.sources, lua);
  push_text(lua, line.line == 0 ? "" : fmt::format("{}:{}: ", line.file, line.line));
  return 1;
}

void push_place(lua_State* lua, const Place& place) {
  const LuaTable made = LuaTable::push_new(lua);
  made.set("file", place.file);
  made.set("line", place.line);
}

// The running line, as { file, line }.
int place(lua_State* lua, Script& script) {
  push_place(lua, script.sources.shown(running_line(script.sources, lua)));
  return 1;
}

// The lines of the model and its libraries that a coroutine, or else the caller, is at: the innermost first.
int frames(lua_State* lua, Script& script) {
  lua_State* thread = lua_isthread(lua, 1) ? lua_tothread(lua, 1) : lua;
  const std::vector<Frame> found = frames_of(script.sources, thread);
  const LuaTable list = LuaTable::push_new(lua);
  for (const Frame& frame : found) {
    const LuaTable made = LuaTable::push_new(lua);
    made.set("file", script.sources.chunk(frame.line.file)->name);
    made.set("source", frame.line.file);
    made.set("line", frame.line.line);
    made.set("defined", frame.line_defined);
    made.set("author", frame.author == syntax::Author::model ? "model" : "library");
    if (frame.name) made.set("name", *frame.name);
    list.append();
  }
  return 1;
}

// A number for the running line: see Script::sites.
int site(lua_State* lua, Script& script) {
  lua_pushinteger(lua, script.site_number(script.sources.shown(running_line(script.sources, lua))));
  return 1;
}

// The file that `require` means: a public one of the library, or one beside the model. Null if there is neither.
const syntax::Chunk* find_module(Sources& sources, const std::string& name) {
  if (Sources::built_in(name) && sources.author(name) == syntax::Author::library) return sources.chunk(name);
  if (name.starts_with("skein/") || !sources.exists(name)) return nullptr;
  return &sources.add_file(name);
}

// A module's name to the function of its file.
int load_module(lua_State* lua, Script& script) {
  const std::string wanted = text_at(lua, 1);
  const std::vector<std::string> names = files_of_module(wanted);
  for (const std::string& name : names) {
    const syntax::Chunk* chunk = find_module(script.sources, name);
    if (chunk == nullptr) continue;
    script.code->push_chunk(lua, name, *chunk);
    return 1;
  }
  throw Fault(fmt::format("cannot require '{}': there is no {} beside the model", wanted, names[0]));
}

// As Lua's loadstring: the function, or nil and why not.
int load_text(lua_State* lua, Script& script) {
  const std::string source = text_at(lua, 1);
  const std::string name = fmt::format("[{} {:x}]", text_at(lua, 2), hash_text(source));
  try {
    if (lua_type(lua, 1) != LUA_TSTRING) throw Fault("only text can be loaded");
    script.code->push_chunk(lua, name, script.sources.add(name, source));
    return 1;
  } catch (const Fault& fault) {
    lua_pushnil(lua);
    push_text(lua, fault.cause);
    return 2;
  }
}

// Arguments: the name of an entry, the key, and what to call the entry with. Results: whether it ran, and what it gave.
int run_compiled(lua_State* lua, Script& script) {
  constexpr int kFirstPassedOn = 3;
  const std::string entry = text_at(lua, 1);
  const auto key = int64_t(lua_tonumber(lua, 2));
  const int last = lua_gettop(lua);
  const auto open = [&](std::vector<lower::HostValue>& call) {
    const StackGuard guard(lua);
    script.push_entry(lua, entry.c_str());
    for (int argument = kFirstPassedOn; argument <= last; ++argument) lua_pushvalue(lua, argument);
    return open_host(script, lua, lua_gettop(lua) - last, call);
  };

  const std::optional<std::vector<double>> results = script.options.run_compiled({open}, key);
  lua_pushboolean(lua, results ? 1 : 0);
  if (!results) return 1;
  for (const double result : *results) lua_pushnumber(lua, result);
  return 1 + int(results->size());
}

// A text that is the same for all closures of one function.
int definition(lua_State* lua, Script& script) {
  const void* identity = script.code->definition(lua, 1);
  if (identity == nullptr) identity = lua_topointer(lua, 1);
  push_text(lua, fmt::format("{}", identity));
  return 1;
}

// Arguments: a wrong name, and a list of right ones. Result: the one to suggest, or "".
int nearest(lua_State* lua, Script& /*script*/) {
  std::vector<std::string> names;
  LuaTable(lua, 2).for_each([&](const LuaTable& name) { names.push_back(name.text()); });
  push_text(lua, nearest_name(text_at(lua, 1), names));
  return 1;
}

int may_fail(lua_State* lua, Script& script) {
  script.may_fail.insert(text_at(lua, 1));
  return 0;
}

int halt_cause(lua_State* lua, Script& script) {
  push_text(lua, script.options.halt_cause());
  return 1;
}

// What `error` was given, to its cause and the place that it starts with, if it does. It runs none of a model's code.
int split_error(lua_State* lua, Script& script) {
  const bool is_text = lua_isstring(lua, 1) != 0;
  std::string cause =
      is_text ? text_at(lua, 1) : fmt::format("an error was raised with a {} value", luaL_typename(lua, 1));
  const std::optional<Place> place = script.sources.take_place(cause);
  script.raised.reset();
  push_text(lua, cause);
  if (!place) return 1;
  push_place(lua, *place);
  return 2;
}

// See Sources::unmasked.
int unmask(lua_State* lua, Script& script) {
  push_text(lua, script.sources.unmasked(text_at(lua, 1)));
  return 1;
}

// Arguments: the cause, and perhaps a place as `place` gives it. Without one, it is the running line.
int warn(lua_State* lua, Script& script) {
  const bool has_place = lua_istable(lua, 2);
  const Place place = has_place ? LuaTable(lua, 2).place() : script.sources.shown(running_line(script.sources, lua));
  script.options.warn(place, text_at(lua, 1));
  return 0;
}

int print(lua_State* lua, Script& /*script*/) {
  const std::string line = text_at(lua, 1);
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);  // Or a pipe would show nothing of a model that is stuck.
  return 0;
}

}  // namespace

void add_code_natives(Script& script, const LuaTable& module) {
  lua_pushboolean(script.lua(), script.options.is_packing ? 1 : 0);
  module.take("is_packing");
  add_native(script, module, "where", where);
  add_native(script, module, "place", place);
  add_native(script, module, "site", site);
  add_native(script, module, "frames", frames);
  add_native(script, module, "load_module", load_module);
  add_native(script, module, "load_text", load_text);
  add_native(script, module, "run_compiled", run_compiled);
  add_native(script, module, "definition", definition);
  add_native(script, module, "nearest_name", nearest);
  add_native(script, module, "may_fail", may_fail);
  add_native(script, module, "halt_cause", halt_cause);
  add_native(script, module, "split_error", split_error);
  add_native(script, module, "unmask", unmask);
  add_native(script, module, "warn", warn);
  add_native(script, module, "print", print);
  lua_pushlightuserdata(script.lua(), nullptr);
  module.take("null");
}

}  // namespace skein::script
