#include "script/script.h"

#include <fmt/core.h>

#include <algorithm>

#include "platform/assert.h"
#include "platform/luajit.h"
#include "platform/process.h"
#include "script/code.h"
#include "script/frames.h"
#include "script/mirror.h"
#include "script/natives.h"
#include "syntax/operands.h"

namespace skein::script {
namespace {

// The library's small functions make long traces, which LuaJIT's own limits would abort.
constexpr const char* kTraceLimits =
    "jit.opt.start('maxtrace=16000', 'maxrecord=20000', 'maxside=400', 'maxsnap=2000', 'maxirconst=2000', "
    "'maxmcode=65536', 'sizemcode=1024', 'callunroll=6', 'loopunroll=400')";

// For tests, so that even a small model runs on traces.
constexpr const char* kEagerTraces = "jit.opt.start('hotloop=2', 'hotexit=2')";

// LuaJIT has an instruction of its own for a loop over Lua's `next`, and a trace that runs into one may end that loop
// before its first turn. So the library's `pairs` gives another function. A model's never gives Lua's `next`.
constexpr const char* kPairsForTraces =
    "local next = next; local function step(table, key) return next(table, key) end; "
    "function pairs(table) return step, table end";

// Only a division is sure to give a double. See syntax::operand_to_make_double.
constexpr const char* kMakeDouble =
    "local type = type; function _sk_double(value) if type(value) == 'number' then return value / 1 end return value "
    "end";

// The handler of errors stays at the bottom of the main thread's stack.
constexpr int kHandlerIndex = 1;
// In `package.loaders`, the one that reads Lua files from the disk.
constexpr int kFileLoader = 2;

std::string trace_settings(bool may_trace) {
  const std::string_view forced = platform::environment_variable("SKEIN_TRACES");
  if (!forced.empty() && forced != "eager")
    throw Fault(fmt::format("SKEIN_TRACES must be 'eager' or unset, not '{}'", forced));
  if (!may_trace || !platform::kLuaJitTracesRightly) return "jit.off()";
  return fmt::format("{} {}", kTraceLimits, forced.empty() ? "" : kEagerTraces);
}

// Its upvalues are the script and the Native. Lua's error is raised outside the `catch`, once C++ has unwound.
int call_native(lua_State* lua) {
  Script& script = *static_cast<Script*>(lua_touserdata(lua, lua_upvalueindex(1)));
  const auto native = reinterpret_cast<Native>(lua_touserdata(lua, lua_upvalueindex(2)));
  try {
    return native(lua, script);
  } catch (const Fault& fault) {
    script.raised = fault;
  } catch (const std::bad_alloc&) {
    script.raised = Fault("there is not enough memory for this");
  }
  push_text(lua, script.raised->cause);
  return lua_error(lua);
}

// For the library's own `require`: a module's name to the function of its built-in file.
int find_private(lua_State* lua, Script& script) {
  std::string name = text_at(lua, 1);
  std::ranges::replace(name, '.', '/');
  name += name == "skein" ? "/init.lua" : ".lua";
  std::optional<std::string_view> source = Sources::built_in(name);
  if (!source) return 0;
  std::string rewritten;
  if constexpr (platform::kLuaJitHasIntegers) {
    rewritten = syntax::with_doubles_made_by("_sk_double", *script.sources.chunk(name));
    source = rewritten;
  }
  const int status = luaL_loadbuffer(lua, source->data(), source->size(), ("=" + name).c_str());
  return status == 0 ? 1 : lua_error(lua);
}

void push_param(lua_State* lua, const protocol::ParamValue& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    lua_pushnumber(lua, *number);
  } else if (const auto* truth = std::get_if<bool>(&value)) {
    lua_pushboolean(lua, *truth ? 1 : 0);
  } else {
    push_text(lua, std::get<std::string>(value));
  }
}

std::vector<protocol::ParamValue> values_in(const LuaTable& table, const std::vector<protocol::ParamInfo>& params) {
  std::vector<protocol::ParamValue> found;
  for (const protocol::ParamInfo& param : params) found.push_back(table[param.name].param());
  return found;
}

void push_native(Script& script, Native function) {
  lua_pushlightuserdata(script.lua(), &script);
  lua_pushlightuserdata(script.lua(), reinterpret_cast<void*>(function));
  lua_pushcclosure(script.lua(), call_native, 2);
}

bool is_stack_overflow(std::string_view message) {
  return message.starts_with("stack overflow") || message.ends_with(":0: stack overflow");
}

// LuaJIT calls no handler when memory runs out, so the library keeps notes of where the model was.
Place blame_memory(Script& script) {
  lua_State* lua = script.lua();
  const StackGuard guard(lua);
  script.push_entry(lua, "helpers");
  lua_getfield(lua, -1, "blame_memory");
  const int status = lua_pcall(lua, 0, 1, 0);
  return status == 0 ? LuaTable(lua, -1).place() : Place{};
}

}  // namespace

void add_native(Script& script, const LuaTable& module, const std::string& name, Native function) {
  push_native(script, function);
  module.take(name);
}

Script::Script(Sources& sources, runtime::Runtime& runtime, ScriptOptions options)
    : sources(sources),
      runtime(runtime),
      options(std::move(options)),
      worker(runtime),
      touched(kMaxResources),
      code(std::make_unique<Code>(*this)),
      lua_(luaL_newstate(), lua_close) {
  if (lua() == nullptr) throw std::bad_alloc();
  luaL_openlibs(lua());
  const std::string traces = trace_settings(this->options.trace);
  for (const char* source : {traces.c_str(), kPairsForTraces, kMakeDouble}) {
    luaL_loadstring(lua(), source);
    lua_call(lua(), 0, 0);
  }

  lua_pushlightuserdata(lua(), this);
  lua_pushcclosure(lua(), locate_error, 1);
  SKEIN_ASSERT(lua_gettop(lua()) == kHandlerIndex);
  add_natives();
  load_library();
}

Script::~Script() = default;

// Makes `skein.native`, and has `require` look in the built-in library in place of the disk.
void Script::add_natives() {
  const StackGuard guard(lua());
  const LuaTable module = LuaTable::push_new(lua());
  add_abi(*this, module);
  add_world_natives(*this, module);
  add_data_natives(*this, module);
  add_place_natives(*this, module);
  add_host_natives(*this, module);
  add_code_natives(*this, module);
  add_map_natives(*this, module);
  add_mind_natives(*this, module);
  add_native(*this, module, "find_private", find_private);

  lua_getglobal(lua(), "package");
  const LuaTable package(lua(), -1);
  const LuaTable loaders = package["loaders"];
  const LuaTable loaded = package["loaded"];
  lua_pushvalue(lua(), module["find_private"].index());
  lua_rawseti(lua(), loaders.index(), kFileLoader);
  lua_pushvalue(lua(), module.index());
  loaded.take("skein.native");
}

void Script::load_library() {
  lua_getglobal(lua(), "require");
  lua_pushstring(lua(), "skein.private.host.entries");
  const int status = lua_pcall(lua(), 1, 1, 0);
  if (status == LUA_ERRMEM) throw std::bad_alloc();
  if (status != 0) throw std::logic_error("the library did not load: " + text_at(lua(), -1));
  entries_ = luaL_ref(lua(), LUA_REGISTRYINDEX);
}

void Script::push_entry(lua_State* lua, const char* name) const {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, entries_);
  lua_getfield(lua, -1, name);
  lua_remove(lua, -2);
  SKEIN_ASSERT(!lua_isnil(lua, -1));
}

// Runs before the stack unwinds, to note the model's line. It leaves the error as text.
int Script::locate_error(lua_State* lua) {
  Script& script = *static_cast<Script*>(lua_touserdata(lua, lua_upvalueindex(1)));
  script.error_line_ = running_line(script.sources, lua);
  if (lua_isstring(lua, 1) != 0) return 1;
  const bool has_own_text = luaL_callmeta(lua, 1, "__tostring") != 0;
  if (!has_own_text) push_text(lua, fmt::format("an error was raised with a {} value", luaL_typename(lua, 1)));
  return 1;
}

void Script::call_protected(int arguments, int results) {
  error_line_ = {};
  const int status = lua_pcall(lua(), arguments, results, kHandlerIndex);
  if (status == 0) return;
  std::string message = text_at(lua(), -1);
  lua_pop(lua(), 1);

  // A Fault that C++ threw into Lua comes out whole, unless the model has made another error of it.
  const std::optional<Place> place = sources.take_place(message);
  Fault fault = raised && raised->cause == message ? *raised : Fault(message, place.value_or(Place{}));
  raised.reset();
  if (is_stack_overflow(message)) fault.cause = "stack overflow: calls nest too deep\nDoes this recursion ever end?";
  if (fault.place.file.empty()) fault.place = sources.shown(error_line_);
  if (fault.place.file.empty() && status == LUA_ERRMEM) fault.place = blame_memory(*this);
  throw fault;
}

void Script::name_culprit(Fault& fault) {
  const StackGuard guard(lua());
  push_entry(lua(), "culprit");
  call_protected(0, 1);
  const LuaTable culprit(lua(), -1);
  fault.agent = culprit["agent"].text();
  fault.rule = culprit["rule"].text();
  fault.traceback = culprit["traceback"].text();
  if (fault.place.file.empty()) fault.place = culprit["place"].place();
}

void Script::run(int arguments, int results) {
  ++epoch_;
  // Lua holds agents by their slots.
  for (const auto& kind : runtime.world.kinds) kind->index_slots();
  try {
    call_protected(arguments, results);
  } catch (Fault& fault) {
    name_culprit(fault);
    throw;
  }
}

Declarations Script::load() {
  const StackGuard guard(lua());
  const std::string& name = sources.main_name();
  push_entry(lua(), "load");
  code->push_chunk(lua(), name, sources.add_file(name));
  run(1, 1);

  const LuaTable result(lua(), -1);
  Declarations declared = read_declarations(result);
  declared.view = to_json(lua(), result["view"].index());
  if (declared.view == "[]") declared.view = "{}";
  return declared;
}

void Script::interpret(const RuleInfo& rule, int64_t key, std::span<const int32_t> rows) {
  push_entry(lua(), "interpret");
  lua_pushinteger(lua(), rule.index + 1);
  lua_pushnumber(lua(), double(key));
  push_address(lua(), rows.data());
  lua_pushnumber(lua(), double(rows.size()));
  run(4, 0);
}

void Script::take_steps(bool is_apart) {
  push_entry(lua(), "take_steps");
  lua_pushboolean(lua(), is_apart ? 1 : 0);
  run(1, 0);
}

void Script::deliver_orders() {
  push_entry(lua(), "deliver_orders");
  run(0, 0);
}

int Script::site_number(const Place& line) {
  const auto is_it = [&](const Place& each) { return each.line == line.line && each.file == line.file; };
  const auto index = std::ranges::find_if(sites, is_it) - sites.begin();
  if (index == std::ssize(sites)) sites.push_back(line);
  return kFirstSite - int(index);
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
  return values_in(LuaTable(lua(), -1), params);
}

void Script::set_param_values(const std::vector<protocol::ParamInfo>& params,
                              std::span<const protocol::ParamValue> values) {
  SKEIN_ASSERT(values.size() == params.size());
  const StackGuard guard(lua());
  push_entry(lua(), "param_values");
  const LuaTable table(lua(), -1);
  for (size_t index = 0; index < params.size(); ++index) {
    push_param(lua(), values[index]);
    table.take(params[index].name);
  }
  ++epoch_;
}

std::vector<protocol::ParamValue> Script::parse_settings(const std::vector<protocol::ParamInfo>& params,
                                                         const Settings& settings, bool with_defaults) {
  const StackGuard guard(lua());
  push_entry(lua(), "parse_settings");
  const LuaTable given = LuaTable::push_new(lua());
  for (const auto& [name, value] : settings) given.set(name, value);
  lua_pushboolean(lua(), with_defaults ? 1 : 0);
  call_protected(2, 1);
  return values_in(LuaTable(lua(), -1), params);
}

bool Script::loaded_by_chance() {
  const StackGuard guard(lua());
  push_entry(lua(), "loaded_by_chance");
  call_protected(0, 1);
  return lua_toboolean(lua(), -1) != 0;
}

bool Script::has_object_named(const std::string& name) const {
  const StackGuard guard(lua());
  push_entry(lua(), "named_objects");
  return !LuaTable(lua(), -1)[name].is_nil();
}

void Script::drop_turn() {
  lua_sethook(lua(), nullptr, 0, 0);
  lua_settop(lua(), kHandlerIndex);
  worker.log.clear();
  std::ranges::fill(touched, 0);
  push_entry(lua(), "drop_turn");
  call_protected(0, 0);
}

// An error of Lua's passes through the job as an exception would.
void Script::protect(const std::function<void()>& job) {
  const Native run_job = [](lua_State* lua, Script& /*script*/) {
    const auto* given = static_cast<const std::function<void()>*>(lua_touserdata(lua, 1));
    (*given)();
    return 0;
  };
  push_native(*this, run_job);
  push_address(lua(), &job);
  call_protected(1, 0);
}

// A mirror that has failed half way knows nothing for sure, and the next starts afresh.
template <class Job>
void Script::with_mirror(const Job& job) {
  try {
    protect([&] {
      if (!mirror_) mirror_ = std::make_unique<Mirror>(*this);
      job(*mirror_);
    });
  } catch (const Fault&) {
    mirror_.reset();
    throw;
  }
}

LuaState Script::read_state() {
  with_mirror([](Mirror& mirror) { mirror.read(); });
  mirror_->refuse_obstacles();
  if (runtime.minds.brains.empty()) return {mirror_->graph()};
  const auto image = std::make_shared<MindImage>(runtime.minds.store, runtime.kept.image(), mind_programs,
                                                 runtime.world.strings.lasting(), identity_);
  return {mirror_->graph(), image};
}

// Compiled minds mean something only beside the kernels that they were paused in.
bool Script::write_state(const LuaState& state) {
  ++epoch_;
  minds::Store& store = runtime.minds.store;
  const int64_t commands = store.commands;
  const bool is_own = state.minds && state.minds->owner == identity_;
  graph::Graph graph = is_own ? state.graph : flatten(state, runtime.world);
  if (is_own) {
    store = state.minds->store;
    runtime.kept.restore(state.minds->kept);
    store.commands = commands;
  } else if (!runtime.minds.brains.empty()) {
    store = {.commands = commands};
    runtime.kept.restore({});
    unflatten(graph, runtime.minds);
  }

  bool replaced_rules = false;
  with_mirror([&](Mirror& mirror) { replaced_rules = mirror.write(graph); });
  return replaced_rules;
}

void Script::thaw(const MindPrograms& programs) {
  if (!has_minds_of(runtime.minds.store, programs, runtime.world)) return;
  with_mirror([&](Mirror& mirror) {
    mirror.read();
    graph::Graph graph = mirror.graph();
    script::thaw(graph, runtime.minds.store, runtime.kept.image(), programs, *runtime.world.strings.lasting(),
                 runtime.world);
    std::ignore = mirror.write(graph);
  });
}

void Script::reseed(uint64_t seed) {
  options.seed = seed;
  push_entry(lua(), "reseed");
  run(0, 0);
}

// The call to lower is entries.kernel(rule).
lower::Request Script::request(const RuleInfo& rule) {
  const auto open = [this, index = rule.index](std::vector<lower::HostValue>& call) {
    const StackGuard guard(lua());
    push_entry(lua(), "rules");
    push_entry(lua(), "kernel");
    lua_rawgeti(lua(), -2, index + 1);
    return open_host(*this, lua(), 2, call);
  };
  // Setup runs only once, so a part of it is not worth compiling.
  const bool may_cut = rule.compiled != true && rule.role != RuleInfo::Role::setup;
  return {.open = open, .all_at_once = rule.all_at_once(), .may_cut = may_cut};
}

lower::Request Script::request(int kind, minds::Variant variant) {
  const auto open = [this, kind, variant](std::vector<lower::HostValue>& call) {
    constexpr int kParts = 5;
    const StackGuard guard(lua());
    push_entry(lua(), "kinds");
    push_entry(lua(), "handler");
    lua_rawgeti(lua(), -2, kind + 1);
    if (variant.code == minds::kIdle) lua_pushnil(lua());
    if (variant.code != minds::kIdle) push_text(lua(), runtime.minds.brains[kind].name_of(variant.code));
    lua_pushinteger(lua(), int(variant.sort));
    lua_pushinteger(lua(), variant.detail);
    return open_host(*this, lua(), kParts, call);
  };
  return {.open = open, .is_mind = true};
}

std::optional<lower::CapturedWrite> Script::find_captured_write(int kind, int32_t code) {
  std::vector<lower::HostValue> call;
  const std::unique_ptr<lower::Host> host = request(kind, {code}).open(call);
  const int brain = host->field(call[1].object, "brain").object;
  const lower::HostValue function =
      code == minds::kIdle ? host->field(brain, "idle") : host->raw_get(host->field(brain, "handlers").object, call[2]);
  return lower::find_captured_write(*host, function.object, lower::Reach::names);
}

std::optional<lower::CapturedWrite> Script::find_captured_write(const RuleInfo& rule, lower::Reach reach) {
  std::vector<lower::HostValue> call;
  const std::unique_ptr<lower::Host> host = request(rule).open(call);
  const lower::HostValue function = host->field(call[1].object, "run");
  return lower::find_captured_write(*host, function.object, reach);
}

}  // namespace skein::script
