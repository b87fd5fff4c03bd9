#include <algorithm>
#include <unordered_map>

#include "script/natives.h"
#include "syntax/rewrite.h"

namespace skein::script {
namespace {

using ir::HostValue;
using Type = HostValue::Type;

class LuaHost final : public ir::Host {
 public:
  LuaHost(Script& script, lua_State* lua) : script_(script), lua_(lua) {
    lua_checkstack(lua, 2 * LUA_MINSTACK);
    lua_newtable(lua);
    objects_ = luaL_ref(lua, LUA_REGISTRYINDEX);
  }
  LuaHost(const LuaHost&) = delete;
  ~LuaHost() override { luaL_unref(lua_, LUA_REGISTRYINDEX, objects_); }

  HostValue read(int index) {
    const StackGuard guard(lua_);
    const LuaTable value(lua_, index);
    switch (lua_type(lua_, index)) {
      case LUA_TNIL: return {};
      case LUA_TBOOLEAN: return HostValue::truth(value.truth());
      case LUA_TNUMBER: return HostValue::of(lua_tonumber(lua_, index));
      case LUA_TSTRING: return HostValue::of(value.text());
      case LUA_TFUNCTION: return {Type::function, name(value)};
      case LUA_TTABLE: break;
      default: return {builtin(name(value)).name.empty() ? Type::other : Type::function, name(value)};
    }
    if (lua_getmetatable(lua_, value.index()) == 0) return {Type::table, name(value)};
    const LuaTable meta(lua_, -1);
    const int parts = meta["__parts"].whole(-1);
    if (parts <= 0) return {parts < 0 ? Type::table : Type::other, name(value)};
    HostValue record{Type::record, name(meta)};
    const LuaTable agent = value["__agent"];  // Of an array; see fields.lua.
    const LuaTable& holder = agent.is_nil() ? value : agent;
    for (int part = 1; part <= parts; ++part) record.numbers.push_back(holder[part].number().value_or(0));
    return record;
  }

  HostValue raw_get(int table, const HostValue& key) override {
    const StackGuard guard(lua_);
    if (!lua_istable(lua_, push(table).index()))
      throw ir::NotCompiled{"it picks a field or a kind that may be missing"};
    push(key);
    lua_rawget(lua_, -2);
    return read(-1);
  }

  HostValue upvalue(int function, const std::string& name) override {
    const StackGuard guard(lua_);
    push(function);
    for (int i = 1; const char* found = lua_getupvalue(lua_, -1, i); ++i, lua_pop(lua_, 1))
      if (name == found) return read(-1);
    return {};
  }

  HostValue environment(int function) override {
    const StackGuard guard(lua_);
    push(function);
    lua_getfenv(lua_, -1);
    return read(-1);
  }

  HostValue metatable(int table) override {
    const StackGuard guard(lua_);
    push(table);
    return lua_getmetatable(lua_, -1) == 0 ? HostValue{} : read(-1);
  }

  int length(int table) override {
    const StackGuard guard(lua_);
    return push(table).size();
  }

  std::vector<HostValue> keys(int table) override {
    const StackGuard guard(lua_);
    std::vector<HostValue> found;
    push(table);
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) found.push_back(read(-2));
    return found;
  }

  const syntax::Function* definition(int function) override {
    const StackGuard guard(lua_);
    const auto [found, added] = definitions_.try_emplace(function);
    if (added) found->second = definition_of(script_, lua_, push(function).index());
    return found->second;
  }

  ir::Builtin builtin(int function) override {
    const auto [found, added] = builtins_.try_emplace(function);
    if (!added) return found->second;
    const StackGuard guard(lua_);
    lua_getfield(lua_, LUA_REGISTRYINDEX, "skein.builtins");
    push(function);
    lua_rawget(lua_, -2);
    const LuaTable entry(lua_, -1);
    return found->second = {entry["name"].text(), entry["signature"].text(),
                            int64_t(entry["address"].number().value_or(0))};
  }

  HostValue call(int function, std::span<const HostValue> arguments) override {
    const StackGuard guard(lua_);
    push(function);
    for (const HostValue& argument : arguments) push(argument);
    if (lua_pcall(lua_, int(arguments.size()), 1, 0) != 0) throw std::logic_error(text_at(lua_, -1));
    return read(-1);
  }

  HostValue helper(const std::string& name) override {
    const StackGuard guard(lua_);
    script_.push_entry(lua_, "helpers");
    return read(LuaTable(lua_, -1)[name].index());
  }

 private:
  int name(const LuaTable& object) {
    const auto [found, added] = names_.try_emplace(lua_topointer(lua_, object.index()), int(names_.size()) + 1);
    if (added) {
      lua_rawgeti(lua_, LUA_REGISTRYINDEX, objects_);
      lua_pushvalue(lua_, object.index());
      lua_rawseti(lua_, -2, found->second);
      lua_pop(lua_, 1);
    }
    return found->second;
  }

  LuaTable push(int object) {
    lua_rawgeti(lua_, LUA_REGISTRYINDEX, objects_);
    lua_rawgeti(lua_, -1, object);
    lua_remove(lua_, -2);
    return {lua_, -1};
  }

  void push(const HostValue& value) {
    if (value.type == Type::nil)
      lua_pushnil(lua_);
    else if (value.type == Type::boolean)
      lua_pushboolean(lua_, int(value.numbers[0]));
    else if (value.type == Type::number)
      lua_pushnumber(lua_, value.numbers[0]);
    else if (value.type == Type::string)
      push_text(lua_, value.text);
    else
      push(value.object);
  }

  Script& script_;
  lua_State* lua_;
  int objects_;  // A table that keeps alive all that has been named.
  std::unordered_map<const void*, int> names_;
  std::unordered_map<int, const syntax::Function*> definitions_;
  std::unordered_map<int, ir::Builtin> builtins_;
};

}  // namespace

std::unique_ptr<ir::Host> open_host(Script& script, lua_State* lua, int count, std::vector<ir::HostValue>& call) {
  auto host = std::make_unique<LuaHost>(script, lua);
  for (int index = -count; index < 0; ++index) call.push_back(host->read(index));
  return host;
}

const syntax::Function* definition_of(const Script& script, lua_State* lua, int index) {
  const StackGuard guard(lua);
  lua_Debug info;
  lua_pushvalue(lua, index);
  lua_pushvalue(lua, -1);
  if (!lua_isfunction(lua, -1) || lua_getinfo(lua, ">S", &info) == 0 || info.source[0] != '=') return nullptr;
  const syntax::Chunk* chunk = script.sources.chunk(info.source + 1);
  if (chunk == nullptr) return nullptr;

  std::vector<std::string> parameters;
  for (int i = 1; const char* name = lua_getlocal(lua, nullptr, i); ++i) parameters.emplace_back(name);
  if (!parameters.empty() && parameters.back().starts_with(syntax::kStamp))
    return &chunk->functions.at(std::stoul(parameters.back().substr(syntax::kStamp.size())));
  // Without a stamp it is alone on its line, takes `...`, or is the engine's own.
  const syntax::Function* found = nullptr;
  for (const syntax::Function& function : chunk->functions) {
    if (function.line != info.linedefined ||
        !std::ranges::equal(function.parameters, parameters, {}, &syntax::Local::name))
      continue;
    if (found != nullptr) return nullptr;
    found = &function;
  }
  return found;
}

}  // namespace skein::script
