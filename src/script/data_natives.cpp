// Data files, read through the model's sources so that recordings keep them. See lua/skein/private/declare/data.lua.
#include "data/csv_reader.h"
#include "data/text_file.h"
#include "script/json_tables.h"
#include "script/natives.h"

namespace skein::script {
namespace {

std::optional<char> letter(const LuaTable& value) {
  if (value.is_nil()) return std::nullopt;
  return value.text()[0];
}

std::optional<int> line(const LuaTable& value) {
  if (value.is_nil()) return std::nullopt;
  return value.whole();
}

// False reads as "".
std::optional<std::string> comment_mark(const LuaTable& value) {
  if (value.is_nil()) return std::nullopt;
  return value.text();
}

std::vector<std::string> texts(const LuaTable& list) {
  std::vector<std::string> all;
  if (!list.is_nil()) list.for_each([&](const LuaTable& item) { all.push_back(item.text()); });
  return all;
}

CsvOptions csv_options(lua_State* lua, int index) {
  const StackGuard guard(lua);
  const LuaTable given(lua, index);
  return {.separator = letter(given["separator"]),
          .decimal = letter(given["decimal"]),
          .header = line(given["header"]),  // False reads as 0.
          .last = line(given["last"]),
          .comment = comment_mark(given["comment"]),
          .encoding = given["encoding"].text(),
          .text = texts(given["text"]),
          .numbers = texts(given["numbers"]),
          .blank = texts(given["blank"])};
}

void push_value(lua_State* lua, const CsvValue& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    lua_pushnumber(lua, *number);
  } else if (const auto* truth = std::get_if<bool>(&value)) {
    lua_pushboolean(lua, *truth ? 1 : 0);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    push_text(lua, *text);
  } else {
    lua_pushnil(lua);
  }
}

// (path, options) to the rows and the list of their keys.
int csv_rows(lua_State* lua, Script& script) {
  const std::string name = text_at(lua, 1);
  const CsvOptions options = csv_options(lua, 2);
  const std::vector<CsvColumn> table =
      read_csv(script.sources.read(name, kMaxFileBytes), script.sources.shown(name), options);

  const LuaTable rows = LuaTable::push_new(lua);
  const LuaTable keys = LuaTable::push_new(lua);
  const bool numbered = options.header == 0;
  const auto width = int(table.size());
  for (int column = 1; column <= width; ++column) {
    if (numbered) {
      lua_pushinteger(lua, column);
    } else {
      push_text(lua, table[column - 1].name);
    }
    keys.append();
  }

  for (size_t row = 0; row < table[0].values.size(); ++row) {
    lua_createtable(lua, numbered ? width : 0, numbered ? 0 : width);
    for (int column = 1; column <= width; ++column) {
      lua_rawgeti(lua, keys.index(), column);
      push_value(lua, table[column - 1].values[row]);
      lua_rawset(lua, -3);
    }
    lua_rawseti(lua, rows.index(), int(row) + 1);
  }
  return 2;
}

// (path, encoding or nil)
int file_text(lua_State* lua, Script& script) {
  const std::string name = text_at(lua, 1);
  const std::string encoding = text_at(lua, 2);
  push_text(lua, decode_data(script.sources.read(name, kMaxFileBytes), script.sources.shown(name), encoding));
  return 1;
}

// (path, encoding or nil)
int json_value(lua_State* lua, Script& script) {
  const std::string name = text_at(lua, 1);
  const std::string shown = script.sources.shown(name);
  push_json_data(lua, decode_data(script.sources.read(name, kMaxFileBytes), shown, text_at(lua, 2)), shown);
  return 1;
}

int fold_name(lua_State* lua, Script& /*script*/) {
  push_text(lua, folded_name(text_at(lua, 1)));
  return 1;
}

}  // namespace

void add_data_natives(Script& script, const LuaTable& module) {
  add_native(script, module, "csv_rows", csv_rows);
  add_native(script, module, "file_text", file_text);
  add_native(script, module, "json_value", json_value);
  add_native(script, module, "fold_name", fold_name);
}

}  // namespace skein::script
