#include "script/json_tables.h"

#include <fmt/core.h>

#include <unordered_set>
#include <vector>

#include "data/json_reader.h"

namespace skein::script {
namespace {

// The stack holds each table that is open, and above an object the key that waits for its value.
class TableBuilder final : public JsonListener {
 public:
  explicit TableBuilder(lua_State* lua) : lua_(lua) {}

  void begin(bool is_list) override {
    lua_checkstack(lua_, LUA_MINSTACK);
    lua_newtable(lua_);
    open_.push_back({is_list});
  }

  void end() override {
    open_.pop_back();
    store();
  }

  void key(const std::string& name) override {
    const bool is_new = open_.back().keys.insert(name).second;
    if (!is_new) throw Fault(fmt::format("this object has the key \"{:.80}\" twice", name));
    push_text(lua_, name);
  }

  void value(const JsonValue& value) override {
    if (const auto* number = std::get_if<double>(&value)) {
      lua_pushnumber(lua_, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      push_text(lua_, *text);
    } else if (const auto* truth = std::get_if<bool>(&value)) {
      lua_pushboolean(lua_, *truth ? 1 : 0);
    } else if (!open_.empty() && open_.back().is_list) {
      lua_pushlightuserdata(lua_, nullptr);
    } else {
      lua_pushnil(lua_);
    }
    store();
  }

 private:
  struct Open {
    bool is_list;
    int length = 0;
    std::unordered_set<std::string> keys;
  };

  // Puts the top of the stack in the innermost table, if there is one.
  void store() {
    if (open_.empty()) return;
    Open& table = open_.back();
    if (table.is_list) {
      ++table.length;
      lua_rawseti(lua_, -2, table.length);
    } else {
      lua_rawset(lua_, -3);
    }
  }

  lua_State* lua_;
  std::vector<Open> open_;
};

}  // namespace

void push_json_data(lua_State* lua, const std::string& text, const std::string& file) {
  TableBuilder builder(lua);
  read_json(text, file, builder);
}

}  // namespace skein::script
