// Sums up all of a model's own variables and tables that some functions could reach, so that no change goes unseen.
// Each link from a table or a function to a value adds a hash of the two and of the link's key. A sum has no order, so
// it does not matter how a table lays out its entries. Tables and functions are known by their addresses.
#include <bit>
#include <unordered_set>

#include "base/random.h"
#include "script/natives.h"

namespace skein::script {
namespace {

// The upvalue that counts down to the next poll, which syntax::rewrite adds.
constexpr std::string_view kCountdown = "_sk_left";
// The key of the link from a table to its metatable.
constexpr uint64_t kMetatableKey = kGoldenGamma;

class Fingerprint {
 public:
  // It stays out of the engine's own functions and metatables.
  Fingerprint(lua_State* lua, const Sources& sources)
      : lua_(lua), sources_(sources), waiting_(LuaTable::push_new(lua)) {}

  // Of the items of a list, but not of the list. It passes over coroutines.
  uint64_t of_each(const LuaTable& roots) {
    roots.for_each([&](const LuaTable& root) { add(nullptr, 0, root); });
    open_all();
    return sum_;
  }

 private:
  void open_all() {
    for (int next = 1; next <= count_; ++next) {
      const StackGuard guard(lua_);
      const LuaTable object = waiting_[next];
      if (lua_istable(lua_, object.index())) {
        open_table(object);
      } else {
        open_function(object);
      }
    }
  }

  void open_later(const LuaTable& object) {
    const bool is_new = seen_.insert(lua_topointer(lua_, object.index())).second;
    if (!is_new) return;
    ++count_;
    lua_pushvalue(lua_, object.index());
    lua_rawseti(lua_, waiting_.index(), count_);
  }

  uint64_t identity(const LuaTable& value) {
    const int index = value.index();
    const int type = lua_type(lua_, index);
    switch (type) {
      case LUA_TNIL:
      case LUA_TBOOLEAN: return mix(1 + type + lua_toboolean(lua_, index));
      case LUA_TNUMBER: return std::bit_cast<uint64_t>(lua_tonumber(lua_, index));
      case LUA_TSTRING: return hash_text({lua_tostring(lua_, index), lua_objlen(lua_, index)});
      case LUA_TTABLE:
      case LUA_TFUNCTION: open_later(value); break;
      default: break;
    }
    return mix(std::bit_cast<uint64_t>(lua_topointer(lua_, index)));
  }

  void add(const void* owner, uint64_t key, const LuaTable& value) {
    const uint64_t link = mix(mix(std::bit_cast<uint64_t>(owner)) ^ key);
    sum_ += mix(link ^ identity(value));
  }

  [[nodiscard]] bool is_engine_function(const LuaTable& function) const {
    lua_Debug info;
    lua_pushvalue(lua_, function.index());
    lua_getinfo(lua_, ">S", &info);
    return info.source[0] != '=' ||
           sources_.author(sources_.unmasked(Place{info.source + 1}).file) == syntax::Author::engine;
  }

  void open_table(const LuaTable& table) {
    const bool is_metatable_of_records = !table["__parts"].is_nil();
    if (is_metatable_of_records) return;
    const void* const owner = lua_topointer(lua_, table.index());
    table.for_each_entry([&](const LuaTable& key, const LuaTable& value) { add(owner, identity(key), value); });
    const bool has_metatable = lua_getmetatable(lua_, table.index()) != 0;
    if (!has_metatable) return;
    const LuaTable meta(lua_, -1);
    if (!meta["__unseen"].truth()) add(owner, kMetatableKey, meta);
  }

  void open_function(const LuaTable& function) {
    if (is_engine_function(function)) return;
    const void* const owner = lua_topointer(lua_, function.index());
    uint64_t number = 0;
    for_each_upvalue(lua_, function.index(), [&](std::string_view name, const LuaTable& value) {
      ++number;
      if (name != kCountdown) add(owner, number, value);
    });
  }

  lua_State* lua_;
  const Sources& sources_;
  LuaTable waiting_;  // A list of the tables and functions that have been met.
  int count_ = 0;
  std::unordered_set<const void*> seen_;
  uint64_t sum_ = 0;
};

}  // namespace

uint64_t Script::fingerprint_of_shared_state() {
  const StackGuard guard(lua());
  push_entry(lua(), "shared_state");
  call_protected(0, 1);
  const LuaTable roots(lua(), -1);
  return Fingerprint(lua(), sources).of_each(roots);
}

}  // namespace skein::script
