// Shows the live Lua state to the compiler.
#include <unordered_map>

#include "platform/assert.h"
#include "script/code.h"
#include "script/natives.h"

namespace skein::script {
namespace {

using lower::HostValue;
using Type = HostValue::Type;

class LuaHost final : public lower::Host {
 public:
  LuaHost(Script& script, lua_State* lua) : script_(script), lua_(lua) {
    lua_checkstack(lua, 2 * LUA_MINSTACK);
    lua_newtable(lua);
    objects_ = luaL_ref(lua, LUA_REGISTRYINDEX);
  }
  LuaHost(const LuaHost&) = delete;
  ~LuaHost() override {
    luaL_unref(lua_, LUA_REGISTRYINDEX, objects_);
    luaL_unref(lua_, LUA_REGISTRYINDEX, guard_);
  }

  HostValue read(int index) {
    const StackGuard guard(lua_);
    const LuaTable value(lua_, index);
    switch (lua_type(lua_, index)) {
      case LUA_TNIL: return {};
      case LUA_TBOOLEAN: return HostValue::truth(value.truth());
      case LUA_TNUMBER: return HostValue::of(lua_tonumber(lua_, index));
      case LUA_TSTRING: return HostValue::of(value.text());
      case LUA_TFUNCTION: return {Type::function, name(value)};
      case LUA_TTABLE: return read_table(value);
      default: break;
    }
    // To LuaJIT, a C function that the FFI calls is data.
    const int object = name(value);
    return {builtin(object) != nullptr ? Type::function : Type::other, object};
  }

  HostValue raw_get(int table, const HostValue& key) override {
    const StackGuard guard(lua_);
    const LuaTable holder = push(table);
    if (!lua_istable(lua_, holder.index())) throw lower::NotCompiled{"it picks a field or a kind that may be missing"};
    push(key);
    lua_rawget(lua_, holder.index());
    return read(-1);
  }

  HostValue upvalue(int function, const std::string& name) override {
    const StackGuard guard(lua_);
    const LuaTable closure = push(function);
    const auto [numbers, is_new] = upvalue_numbers_.try_emplace(function);
    if (is_new) {
      int number = 0;
      for_each_upvalue(lua_, closure.index(), [&](std::string_view each, const LuaTable& /*value*/) {
        ++number;
        numbers->second.emplace(each, number);
      });
    }
    const auto found = numbers->second.find(name);
    if (found == numbers->second.end()) return {};
    lua_getupvalue(lua_, closure.index(), found->second);
    return read(-1);
  }

  HostValue environment(int function) override {
    const StackGuard guard(lua_);
    lua_getfenv(lua_, push(function).index());
    return read(-1);
  }

  HostValue metatable(int table) override {
    const StackGuard guard(lua_);
    const bool has_one = lua_getmetatable(lua_, push(table).index()) != 0;
    if (!has_one) return {};
    const LuaTable meta(lua_, -1);
    return meta["__unseen"].truth() ? HostValue{} : read(meta.index());
  }

  int length(int table) override {
    const StackGuard guard(lua_);
    return push(table).size();
  }

  std::vector<HostValue> keys(int table) override {
    const StackGuard guard(lua_);
    std::vector<HostValue> found;
    push(table).for_each_entry([&](const LuaTable& key, const LuaTable&) { found.push_back(read(key.index())); });
    return found;
  }

  std::vector<Entry> entries(int table) override {
    const StackGuard guard(lua_);
    std::vector<Entry> found;
    push(table).for_each_entry(
        [&](const LuaTable& key, const LuaTable& value) { found.push_back({read(key.index()), read(value.index())}); });
    return found;
  }

  int32_t pool_number(const std::string& text) override { return script_.runtime.world.strings.intern_for_good(text); }

  const syntax::Function* definition(int function) override {
    const StackGuard guard(lua_);
    const auto [entry, is_new] = definitions_.try_emplace(function);
    if (is_new) entry->second = script_.code->definition(lua_, push(function).index());
    return entry->second;
  }

  const syntax::CallSites& sites(const syntax::Function& function) override {
    return script_.code->sites_of(*function.chunk);
  }

  bool can_resume(const syntax::CallSite& site) override {
    const StackGuard guard(lua_);
    return script_.code->can_resume(lua_, site);
  }

  int constant_number(const HostValue& object) override {
    const StackGuard guard(lua_);
    script_.push_entry(lua_, "constant_number");
    push(object);
    call_library(1);
    return int(lua_tointeger(lua_, -1));
  }

  int site_number(const Place& line) override { return script_.site_number(line); }

  const lower::Builtin* builtin(int function) override {
    const StackGuard guard(lua_);
    const auto [entry, is_new] = builtins_.try_emplace(function);
    if (is_new) entry->second = builtin_at(lua_, push(function).index());
    return entry->second;
  }

  runtime::BufferName buffer(int view) override {
    const StackGuard guard(lua_);
    const LuaTable table = push(view);
    if (!lua_istable(lua_, table.index())) throw lower::NotCompiled{"it picks a field or a kind that may be missing"};
    return read_buffer(table);
  }

  HostValue call(int function, std::span<const HostValue> arguments) override {
    const StackGuard guard(lua_);
    push(function);
    for (const HostValue& argument : arguments) push(argument);
    call_library(int(arguments.size()));
    return read(-1);
  }

  HostValue helper(const std::string& name) override {
    const StackGuard guard(lua_);
    script_.push_entry(lua_, "helpers");
    return read(LuaTable(lua_, -1)[name].index());
  }

  bool seal(int table) override {
    const StackGuard guard(lua_);
    if (guard_ == LUA_NOREF) {
      script_.push_entry(lua_, "new_guard");
      call_library(0);
      guard_ = luaL_ref(lua_, LUA_REGISTRYINDEX);
    }
    script_.push_entry(lua_, "seal");
    lua_rawgeti(lua_, LUA_REGISTRYINDEX, guard_);
    push(table);
    lua_pushinteger(lua_, table);
    call_library(3);
    return lua_toboolean(lua_, -1) != 0;
  }

  std::vector<int> take_broken_seals() override {
    if (guard_ == LUA_NOREF) return {};
    const StackGuard guard(lua_);
    lua_rawgeti(lua_, LUA_REGISTRYINDEX, guard_);
    const LuaTable holder(lua_, -1);
    std::vector<int> tables;
    holder["broken"].for_each([&](const LuaTable& name) { tables.push_back(name.whole()); });
    if (!tables.empty()) {
      lua_newtable(lua_);
      holder.take("broken");
    }
    return tables;
  }

 private:
  // Leaves one result in place of the function and its arguments.
  void call_library(int arguments) {
    const int status = lua_pcall(lua_, arguments, 1, 0);
    if (status == LUA_ERRMEM) throw std::bad_alloc();
    if (status != 0) throw std::logic_error(text_at(lua_, -1));
  }

  // A metatable's `__parts` says that its tables are records, and how many numbers each has. With none, such a record
  // means something only during its agent's turn, and cannot be captured.
  HostValue read_table(const LuaTable& table) {
    const bool has_metatable = lua_getmetatable(lua_, table.index()) != 0;
    if (!has_metatable) return {Type::table, name(table)};
    const LuaTable meta(lua_, -1);
    const LuaTable parts = meta["__parts"];
    if (parts.is_nil()) return {Type::table, name(table)};
    if (parts.whole() <= 0) return {Type::other, name(table)};

    // An array field has the parts of its agent.
    const LuaTable agent = table["__agent"];
    const LuaTable& holder = agent.is_nil() ? table : agent;
    HostValue record{Type::record, name(meta)};
    for (int part = 1; part <= parts.whole(); ++part) record.numbers.push_back(holder[part].number().value_or(0));
    return record;
  }

  int name(const LuaTable& object) {
    const int next_name = int(names_.size()) + 1;
    const auto [entry, is_new] = names_.try_emplace(lua_topointer(lua_, object.index()), next_name);
    if (is_new) {
      const StackGuard guard(lua_);
      lua_rawgeti(lua_, LUA_REGISTRYINDEX, objects_);
      lua_pushvalue(lua_, object.index());
      lua_rawseti(lua_, -2, next_name);
    }
    return entry->second;
  }

  // Nil for 0, which names nothing.
  LuaTable push(int object) {
    SKEIN_ASSERT(object >= 0 && size_t(object) <= names_.size());
    lua_rawgeti(lua_, LUA_REGISTRYINDEX, objects_);
    lua_rawgeti(lua_, -1, object);
    lua_remove(lua_, -2);
    return {lua_, -1};
  }

  void push(const HostValue& value) {
    switch (value.type) {
      case Type::nil: lua_pushnil(lua_); break;
      case Type::boolean: lua_pushboolean(lua_, int(value.numbers[0])); break;
      case Type::number: lua_pushnumber(lua_, value.numbers[0]); break;
      case Type::string: push_text(lua_, value.text); break;
      default: push(value.object);
    }
  }

  Script& script_;
  lua_State* lua_;
  int objects_;            // In the registry: a list that keeps alive all that has been named.
  int guard_ = LUA_NOREF;  // There too, once a table is sealed. See values/seals.lua.
  std::unordered_map<const void*, int> names_;
  std::unordered_map<int, const syntax::Function*> definitions_;
  std::unordered_map<int, std::unordered_map<std::string_view, int>> upvalue_numbers_;  // Lua keeps the names.
  std::unordered_map<int, const lower::Builtin*> builtins_;
};

}  // namespace

std::unique_ptr<lower::Host> open_host(Script& script, lua_State* lua, int count, std::vector<HostValue>& call) {
  auto host = std::make_unique<LuaHost>(script, lua);
  for (int index = -count; index < 0; ++index) call.push_back(host->read(index));
  return host;
}

}  // namespace skein::script
