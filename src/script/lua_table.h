#pragma once

#include <lua.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/schema.h"

namespace skein::script {

/// Puts the stack back as it was.
class StackGuard {
 public:
  explicit StackGuard(lua_State* lua) : lua_(lua), top_(lua_gettop(lua)) {}
  StackGuard(const StackGuard&) = delete;
  ~StackGuard() { lua_settop(lua_, top_); }

 private:
  lua_State* lua_;
  int top_;
};

/// "" for anything but a string or a number.
inline std::string text_at(lua_State* lua, int index) {
  size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return text == nullptr ? "" : std::string(text, size);
}

inline void push_text(lua_State* lua, std::string_view text) { lua_pushlstring(lua, text.data(), text.size()); }

/// Lua only casts it, with the FFI, and keeps it no longer than its owner lives.
inline void push_address(lua_State* lua, const void* address) {
  lua_pushlightuserdata(lua, const_cast<void*>(address));
}

/// A value on the stack, mostly a table, which is read without metamethods.
/// Reading a member pushes it, so use a StackGuard. Every member of what is not a table is nil.
class LuaTable {
 public:
  LuaTable(lua_State* lua, int index) : lua_(lua), index_(index < 0 ? lua_gettop(lua) + 1 + index : index) {}

  static LuaTable push_new(lua_State* lua) {
    lua_newtable(lua);
    return {lua, -1};
  }

  [[nodiscard]] LuaTable operator[](std::string_view key) const {
    make_room();
    push_text(lua_, key);
    return fetch();
  }
  [[nodiscard]] LuaTable operator[](int position) const {
    make_room();
    lua_pushinteger(lua_, position);
    return fetch();
  }

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] bool is_nil() const { return lua_isnil(lua_, index_); }
  [[nodiscard]] int size() const { return int(lua_objlen(lua_, index_)); }
  [[nodiscard]] bool truth() const { return lua_toboolean(lua_, index_) != 0; }
  [[nodiscard]] std::string text() const { return text_at(lua_, index_); }
  [[nodiscard]] std::optional<double> number() const {
    if (is_nil()) return std::nullopt;
    return lua_tonumber(lua_, index_);
  }
  [[nodiscard]] int whole(int otherwise = 0) const { return int(number().value_or(otherwise)); }
  [[nodiscard]] Place place() const { return {(*this)["file"].text(), (*this)["line"].whole()}; }
  [[nodiscard]] protocol::ParamValue param() const {
    if (lua_type(lua_, index_) == LUA_TNUMBER) return lua_tonumber(lua_, index_);
    if (lua_isboolean(lua_, index_)) return truth();
    return text();
  }

  /// Calls `visit` with each item of the list.
  template <class Visit>
  void for_each(Visit visit) const {
    for (int position = 1; position <= size(); ++position) {
      const StackGuard guard(lua_);
      visit((*this)[position]);
    }
  }

  /// Calls `visit` with each key and value of the table, in no order. Reading a key's text would spoil the walk.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    make_room();
    lua_pushnil(lua_);
    const int key = lua_gettop(lua_);
    while (lua_next(lua_, index_) != 0) {
      visit(LuaTable(lua_, key), LuaTable(lua_, key + 1));
      lua_settop(lua_, key);
    }
  }

  /// These two store the top of the stack, and pop it.
  void take(const std::string& key) const { lua_setfield(lua_, index_, key.c_str()); }
  void append() const { lua_rawseti(lua_, index_, size() + 1); }

  void set(const std::string& key, double value) const {
    lua_pushnumber(lua_, value);
    take(key);
  }
  void set(const std::string& key, std::string_view value) const {
    push_text(lua_, value);
    take(key);
  }

 private:
  void make_room() const { lua_checkstack(lua_, LUA_MINSTACK); }

  /// Replaces the key at the top of the stack by its value.
  [[nodiscard]] LuaTable fetch() const {
    if (lua_istable(lua_, index_)) {
      lua_rawget(lua_, index_);
    } else {
      lua_pop(lua_, 1);
      lua_pushnil(lua_);
    }
    return {lua_, -1};
  }

  lua_State* lua_;
  int index_;
};

/// Calls `visit` with the name and the value of each upvalue of the function at `index`, in order.
template <class Visit>
void for_each_upvalue(lua_State* lua, int index, Visit visit) {
  for (int number = 1;; ++number) {
    const StackGuard guard(lua);
    const char* name = lua_getupvalue(lua, index, number);
    if (name == nullptr) return;
    visit(std::string_view(name), LuaTable(lua, -1));
  }
}

}  // namespace skein::script
