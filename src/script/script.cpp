#include "script/script.h"

#include <fmt/core.h>

#include <algorithm>

#include "data/text_file.h"
#include "script/natives.h"
#include "syntax/rewrite.h"

namespace skein::script {
namespace {

constexpr const char* kTraceLimits =
    "jit.opt.start('maxtrace=16000', 'maxrecord=20000', 'maxside=400', 'maxsnap=2000', 'maxirconst=2000', "
    "'maxmcode=65536', 'sizemcode=1024', 'callunroll=6', 'loopunroll=400')";

int call_native(lua_State* lua) {
  Script& script = *static_cast<Script*>(lua_touserdata(lua, lua_upvalueindex(1)));
  try {
    return reinterpret_cast<Native>(lua_touserdata(lua, lua_upvalueindex(2)))(lua, script);
  } catch (const Fault& fault) {
    script.raised = fault;
  } catch (const std::bad_alloc&) {
    script.raised = Fault("there is not enough memory for this");
  }
  push_text(lua, script.raised->cause);
  return lua_error(lua);
}

// For the library's own `require`.
int find_private(lua_State* lua, Script& /*script*/) {
  std::string name = text_at(lua, 1);
  std::ranges::replace(name, '.', '/');
  name += name == "skein" ? "/init.lua" : ".lua";
  const std::optional<std::string_view> source = Sources::built_in(name);
  if (!source) return 0;
  return luaL_loadbuffer(lua, source->data(), source->size(), ("=" + name).c_str()) == 0 ? 1 : lua_error(lua);
}

}  // namespace

void add_native(Script& script, const LuaTable& module, const std::string& name, Native function) {
  lua_pushlightuserdata(script.lua(), &script);
  lua_pushlightuserdata(script.lua(), reinterpret_cast<void*>(function));
  lua_pushcclosure(script.lua(), call_native, 2);
  module.take(name);
}

Script::Script(Sources& sources, runtime::Runtime& runtime, ScriptOptions options)
    : sources(sources),
      runtime(runtime),
      options(std::move(options)),
      worker(runtime),
      touched(kMaxResources),
      lua_(luaL_newstate(), lua_close) {
  lua_State* lua = lua_.get();
  if (lua == nullptr) throw std::bad_alloc();
  luaL_openlibs(lua);
  luaL_loadstring(lua, this->options.trace ? kTraceLimits : "jit.off()");
  lua_call(lua, 0, 0);

  lua_pushlightuserdata(lua, this);
  lua_pushcclosure(lua, locate_error, 1);  // It stays at the bottom of the stack.
  const StackGuard guard(lua);
  lua_getglobal(lua, "package");
  const LuaTable package(lua, -1), loaded = package["loaded"], loaders = package["loaders"],
                                   module = LuaTable::push_new(lua);
  add_world_natives(*this, module);
  add_data_natives(*this, module);
  add_code_natives(*this, module);
  add_map_natives(*this, module);
  add_native(*this, module, "find_private", find_private);
  lua_pushvalue(lua, module["find_private"].index());
  lua_rawseti(lua, loaders.index(), 2);
  lua_pushvalue(lua, module.index());
  loaded.take("skein.native");

  lua_getglobal(lua, "require");
  lua_pushstring(lua, "skein.private.host.entries");
  if (lua_pcall(lua, 1, 1, 0) != 0) throw std::logic_error("the library did not load: " + text_at(lua, -1));
  entries_ = luaL_ref(lua, LUA_REGISTRYINDEX);
}

Script::~Script() = default;

void Script::push_entry(lua_State* lua, const char* name) const {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, entries_);
  lua_getfield(lua, -1, name);
  lua_remove(lua, -2);
}

Place Script::running_line(lua_State* lua) const {
  // Runaway recursion has thousands of frames, and finding each is slow.
  constexpr int kDeepest = 400;
  Place in_library;
  lua_Debug frame;
  for (int level = 0; level < kDeepest && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (frame.currentline <= 0 || frame.source[0] != '=') continue;
    const syntax::Author author = sources.author(frame.source + 1);
    if (author == syntax::Author::model) return {frame.source + 1, frame.currentline};
    if (author == syntax::Author::library && in_library.line == 0) in_library = {frame.source + 1, frame.currentline};
  }
  return in_library;
}

int Script::locate_error(lua_State* lua) {
  Script& script = *static_cast<Script*>(lua_touserdata(lua, lua_upvalueindex(1)));
  script.error_line_ = script.running_line(lua);
  if (lua_isstring(lua, 1) == 0 && luaL_callmeta(lua, 1, "__tostring") == 0)
    push_text(lua, fmt::format("an error was raised with a {} value", luaL_typename(lua, 1)));
  return 1;
}

void Script::call_protected(int arguments, int results) {
  error_line_ = {};
  if (lua_pcall(lua(), arguments, results, 1) == 0) return;
  std::string message = text_at(lua(), -1);
  lua_pop(lua(), 1);
  const std::optional<Place> place = sources.take_place(message);
  Fault fault = raised && raised->cause == message ? *raised : Fault(message, place.value_or(Place{}));
  raised.reset();
  if (message.starts_with("stack overflow") || message.ends_with(":0: stack overflow"))
    fault.cause = "stack overflow: calls nest too deep\nDoes this recursion ever end?";
  if (fault.place.file.empty() && error_line_.line > 0)
    fault.place = {sources.chunk(error_line_.file)->name, error_line_.line};
  throw fault;
}

void Script::run(int arguments, int results) {
  ++epoch_;
  for (const auto& kind : runtime.world.kinds) kind->index_slots();
  try {
    call_protected(arguments, results);
  } catch (Fault& fault) {
    const StackGuard guard(lua());
    push_entry(lua(), "culprit");
    call_protected(0, 1);
    const LuaTable culprit(lua(), -1);
    fault.agent = culprit["agent"].text();
    fault.rule = culprit["rule"].text();
    fault.traceback = culprit["traceback"].text();
    if (fault.place.file.empty()) fault.place = culprit["place"].place();
    throw;
  }
}

void Script::push_chunk(lua_State* lua, const std::string& name, const syntax::Chunk& chunk) {
  const std::string text = syntax::rewrite(chunk, may_fail);
  if (luaL_loadbuffer(lua, text.data(), text.size(), ("=" + name).c_str()) != 0) {
    std::string message = text_at(lua, -1);
    const Place place = sources.take_place(message).value_or(Place{chunk.name});
    throw Fault("syntax error: " + message, place);
  }
  push_entry(lua, "globals");
  lua_setfenv(lua, -2);
  push_entry(lua, "helpers");
  const int helpers = lua_gettop(lua);
  constexpr std::array kHelpers{"poll", "power", "start", "key", "length", "pass"};
  for (const char* helper : kHelpers) lua_getfield(lua, helpers, helper);
  lua_remove(lua, helpers);
  lua_call(lua, kHelpers.size(), 1);
}

Declarations Script::load() {
  const StackGuard guard(lua());
  const std::string& name = sources.main_name();
  push_entry(lua(), "load");
  push_chunk(lua(), name, sources.add(name, decode_text(sources.read(name, kMaxSourceBytes), sources.shown(name))));
  run(1, 1);
  Declarations declared = read_declarations({lua(), -1});
  declared.view = to_json(lua(), LuaTable(lua(), guard.top() + 1)["view"].index());
  if (declared.view == "[]") declared.view = "{}";
  return declared;
}

void Script::interpret(const RuleInfo& rule, int64_t key, std::span<const int32_t> rows) {
  push_entry(lua(), "interpret");
  for (const double number :
       {double(rule.index + 1), double(key), double(reinterpret_cast<uintptr_t>(rows.data())), double(rows.size())})
    lua_pushnumber(lua(), number);
  run(4, 0);
}

void Script::run_minds(const char* entry, int64_t turn_key, int64_t burial_key) {
  push_entry(lua(), entry);
  lua_pushnumber(lua(), double(turn_key));
  lua_pushnumber(lua(), double(burial_key));
  run(2, 0);
}

std::string Script::call(const std::string& name, const std::string& json) {
  const StackGuard guard(lua());
  push_entry(lua(), "outside");
  push_text(lua(), name);
  push_json(lua(), json);
  run(2, 1);
  return to_json(lua(), -1);
}

std::vector<protocol::ParamValue> Script::param_values(const std::vector<protocol::ParamInfo>& params) {
  const StackGuard guard(lua());
  push_entry(lua(), "param_values");
  const LuaTable values(lua(), -1);
  std::vector<protocol::ParamValue> found;
  for (const protocol::ParamInfo& param : params) found.push_back(values[param.name].param());
  return found;
}

void Script::set_param_values(const std::vector<protocol::ParamInfo>& params,
                              std::span<const protocol::ParamValue> values) {
  const StackGuard guard(lua());
  push_entry(lua(), "param_values");
  const LuaTable table(lua(), -1);
  for (size_t index = 0; index < params.size(); ++index) {
    if (const auto* number = std::get_if<double>(&values[index])) lua_pushnumber(lua(), *number);
    if (const auto* truth = std::get_if<bool>(&values[index])) lua_pushboolean(lua(), *truth ? 1 : 0);
    if (const auto* text = std::get_if<std::string>(&values[index])) push_text(lua(), *text);
    table.take(params[index].name);
  }
  ++epoch_;
}

ir::Request Script::request(const RuleInfo& rule) {
  return {[this, index = rule.index](std::vector<ir::HostValue>& call) {
            const StackGuard guard(lua());
            push_entry(lua(), "rules");
            push_entry(lua(), "kernel");
            lua_rawgeti(lua(), -2, index + 1);
            return open_host(*this, lua(), 2, call);
          },
          rule.all_at_once(), rule.compiled == true};
}

void Script::refuse_captured_writes(const RuleInfo& rule) {
  std::vector<ir::HostValue> call;
  const std::unique_ptr<ir::Host> host = request(rule).open(call);
  ir::refuse_captured_writes(*host, host->raw_get(call[1].object, ir::HostValue::of("run")).object);
}

}  // namespace skein::script
