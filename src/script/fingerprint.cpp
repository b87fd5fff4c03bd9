// Sums up everything that Lua code could reach, the library's own state too, so that no change goes unseen.
#include <bit>
#include <unordered_set>

#include "base/random.h"
#include "script/natives.h"

namespace skein::script {
namespace {

class Fingerprint {
 public:
  explicit Fingerprint(lua_State* lua) : lua_(lua), waiting_(LuaTable::push_new(lua)) {}

  void ignore(const LuaTable& object) { seen_.insert(lua_topointer(lua_, object.index())); }

  std::optional<uint64_t> of(const LuaTable& root) {
    add(nullptr, 0, root.index());
    for (int next = 1; next <= count_; ++next) {
      const StackGuard guard(lua_);
      const int object = waiting_[next].index();
      lua_istable(lua_, object) ? open_table(object) : open_function(object);
    }
    return opaque_ ? std::nullopt : std::optional(sum_);
  }

 private:
  uint64_t identity(int index) {
    const int type = lua_type(lua_, index);
    if (type == LUA_TNUMBER) return std::bit_cast<uint64_t>(lua_tonumber(lua_, index));
    if (type == LUA_TNIL || type == LUA_TBOOLEAN) return mix(1 + type + lua_toboolean(lua_, index));
    if (type == LUA_TSTRING) return hash_text({lua_tostring(lua_, index), lua_objlen(lua_, index)});
    opaque_ |= type == LUA_TTHREAD;
    const void* const address = lua_topointer(lua_, index);
    if ((type == LUA_TTABLE || type == LUA_TFUNCTION) && seen_.insert(address).second) {
      lua_pushvalue(lua_, index);
      lua_rawseti(lua_, waiting_.index(), ++count_);
    }
    return mix(std::bit_cast<uint64_t>(address));
  }

  void add(const void* owner, uint64_t key, int value) {
    sum_ += mix(mix(mix(std::bit_cast<uint64_t>(owner)) ^ key) ^ identity(value));
  }

  void open_table(int table) {
    const void* const owner = lua_topointer(lua_, table);
    // An agent's metatable, which no model can reach, swaps these two for faster equals at their first use.
    const LuaTable members(lua_, table);
    const bool of_agents = !members["__parts"].is_nil() && !members["__get"].is_nil();
    const auto is_shortcut = [&] {
      return lua_type(lua_, -2) == LUA_TSTRING && (text_at(lua_, -2) == "__index" || text_at(lua_, -2) == "__newindex");
    };
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1))
      if (!of_agents || !is_shortcut()) add(owner, identity(-2), -1);
    if (lua_getmetatable(lua_, table) != 0) add(owner, kGoldenGamma, -1);
  }

  void open_function(int function) {
    const void* const owner = lua_topointer(lua_, function);
    for (int index = 1; const char* name = lua_getupvalue(lua_, function, index); ++index, lua_pop(lua_, 1))
      if (std::string_view(name) != "_sk_left") add(owner, index, -1);  // That one counts down to the next poll.
  }

  lua_State* lua_;
  LuaTable waiting_;
  int count_ = 0;
  std::unordered_set<const void*> seen_;
  uint64_t sum_ = 0;
  bool opaque_ = false;  // It has met a coroutine.
};

}  // namespace

std::optional<uint64_t> Script::fingerprint() {
  const StackGuard guard(lua());
  push_entry(lua(), "lasting_state");
  call_protected(0, 2);
  const LuaTable roots(lua(), -2), ignored(lua(), -1);
  if (roots.is_nil()) return std::nullopt;
  Fingerprint fingerprint(lua());
  ignored.for_each([&](const LuaTable& object) { fingerprint.ignore(object); });
  return fingerprint.of(roots);
}

void Script::reseed(uint64_t seed) {
  options.seed = seed;
  push_entry(lua(), "reseed");
  run(0, 0);
}

}  // namespace skein::script
