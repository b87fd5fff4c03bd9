#include "script/mirror.h"

#include <fmt/core.h>

#include "graph/compare.h"

namespace skein::script {
namespace {

using graph::Form;
using graph::Index;

constexpr int kRoomOnStack = 200;

LuaTable push_hooks(Script& script) {
  luaL_checkstack(script.lua(), kRoomOnStack, "saving");
  script.push_entry(script.lua(), "hooks");
  lua_call(script.lua(), 0, 1);
  return {script.lua(), -1};
}

LuaTable push_registered(lua_State* lua, int reference) {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, reference);
  return {lua, -1};
}

}  // namespace

Mirror::Mirror(Script& script) : script_(script), objects_(LUA_NOREF) {
  lua_State* lua = script.lua();
  const StackGuard guard(lua);
  const LuaTable changes = push_hooks(script)["changes"];
  for (const char* name : {"places", "changed"}) {
    lua_newtable(lua);
    changes.take(name);
  }
  lua_newtable(lua);
  objects_ = luaL_ref(lua, LUA_REGISTRYINDEX);
}

Mirror::~Mirror() { luaL_unref(script_.lua(), LUA_REGISTRYINDEX, objects_); }

void Mirror::refuse_obstacles() const {
  if (obstacles_.empty()) return;
  const graph::Node& obstacle = graph_[obstacles_.front()];
  std::vector<std::string> kinds;
  for (const auto& kind : script_.runtime.world.kinds) kinds.push_back(kind->info.name);
  const std::string path = graph::path_to({graph_, kinds}, obstacles_.front());

  Fault fault(fmt::format("the run cannot be saved now, because of {}", obstacle.text));
  fault.cause += fmt::format("{}\nIt is at {}.", obstacle.text.find('\n') == std::string::npos ? "" : ".", path);
  if (!obstacle.items.empty())
    fault.place = {std::string(graph_.text_of(obstacle.items[0]).value_or("")),
                   int(std::get<double>(obstacle.items[1]))};
  throw fault;
}

Bench::Bench(Mirror& mirror)
    : mirror_(mirror),
      graph_(mirror.graph_),
      code_(*mirror.script_.code),
      lua_(mirror.script_.lua()),
      guard_(lua_),
      hooks_(push_hooks(mirror.script_)),
      changes_(hooks_["changes"]),
      places_(changes_["places"]),
      objects_(push_registered(lua_, mirror.objects_)),
      globals_(hooks_["globals"]) {}

LuaTable Bench::look_up(const LuaTable& table, const LuaTable& key) const {
  lua_pushvalue(lua_, key.index());
  lua_rawget(lua_, table.index());
  return {lua_, -1};
}

LuaTable Bench::push_object(Index index) const {
  lua_rawgeti(lua_, objects_.index(), int(index) + 1);
  return {lua_, -1};
}

void Bench::set_place(const LuaTable& object, Form form, std::optional<Index> index) const {
  if (form == Form::variable) {
    lua_pushlightuserdata(lua_, lua_upvalueid(lua_, object.index(), 1));
  } else {
    lua_pushvalue(lua_, object.index());
  }
  if (index) {
    lua_pushinteger(lua_, *index + 1);
  } else {
    lua_pushnil(lua_);
  }
  lua_rawset(lua_, places_.index());
}

void Bench::adopt(Index index, const LuaTable& object, Form form) const {
  lua_pushvalue(lua_, object.index());
  lua_rawseti(lua_, objects_.index(), int(index) + 1);
  set_place(object, form, index);
}

void Bench::release(Index index) const {
  const Form form = graph_[index].form;
  if (form == Form::parts || form == Form::source) return;
  const StackGuard guard(lua_);
  const LuaTable object = push_object(index);
  if (object.is_nil()) return;
  set_place(object, form, std::nullopt);
  lua_pushnil(lua_);
  lua_rawseti(lua_, objects_.index(), int(index) + 1);
}

std::vector<Index> Bench::take_changes() const {
  const StackGuard guard(lua_);
  push_hook("catch_up");
  lua_call(lua_, 0, 0);

  std::vector<Index> changed;
  const LuaTable noted = changes_["changed"];
  for (int position = noted.size(); position > 0; --position) {
    const StackGuard each(lua_);
    const auto index = Index(noted[position].whole() - 1);
    set_place(push_object(index), Form::table, index);
    lua_pushnil(lua_);
    lua_rawseti(lua_, noted.index(), position);
    const Form form = graph_[index].form;
    if (form == Form::table || form == Form::thing || form == Form::obstacle) changed.push_back(index);
  }
  add_tables_stored_into(changed);
  if (!changes_["all"].truth()) return changed;

  lua_pushboolean(lua_, 0);
  changes_.take("all");
  std::erase_if(changed, [&](Index index) { return graph_[index].form == Form::table; });
  for (Index index = 0; index < graph_.size(); ++index)
    if (graph_.find(graph::Ref{index}, Form::table) != nullptr) changed.push_back(index);
  return changed;
}

// A function that was paused in the middle of an assignment may have made its store since, and told nobody.
void Bench::add_tables_stored_into(std::vector<Index>& changed) const {
  std::vector<Index> tables;
  for (const Index index : changed) {
    const graph::Node& node = graph_[index];
    const graph::Node* stack = node.form == Form::thing ? graph_.find(node[graph::keys::kStack], Form::parts) : nullptr;
    if (stack == nullptr) continue;
    for (const graph::Value& frame : stack->items) {
      for (const graph::Value& waiting : graph_[std::get<graph::Ref>(frame).index].items)
        if (graph_.find(waiting, Form::table) != nullptr) tables.push_back(std::get<graph::Ref>(waiting).index);
    }
  }
  changed.insert(changed.end(), tables.begin(), tables.end());
}

}  // namespace skein::script
