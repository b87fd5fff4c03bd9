#include "script/state_reader.h"

#include <algorithm>

namespace skein::script {

using graph::Form;
using graph::Index;
using graph::Node;
using graph::Ref;
using graph::Value;

StateReader::StateReader(Mirror& mirror)
    : Bench(mirror),
      sorts_(hooks_["sorts"]),
      names_(hooks_["names"]),
      frames_(hooks_["frames"]),
      walks_(hooks_["walks"]) {}

Value StateReader::place_of(const LuaTable& object) {
  const int type = lua_type(lua_, object.index());
  const bool may_be_code = type == LUA_TFUNCTION || type == LUA_TTHREAD;
  const lua_Integer known = lua_tointeger(lua_, look_up(places_, object).index());
  lua_pop(lua_, 1);
  if (known != 0) return Ref{Index(std::abs(known) - 1), may_be_code};

  const Index index = graph_.take_place();
  adopt(index, object, Form::table);
  waiting_.push_back(index);
  return Ref{index, may_be_code};
}

Value StateReader::value_of(const LuaTable& value) {
  const int index = value.index();
  switch (lua_type(lua_, index)) {
    case LUA_TNIL: return {};
    case LUA_TBOOLEAN: return value.truth();
    case LUA_TNUMBER: return lua_tonumber(lua_, index);
    case LUA_TTABLE: break;
    case LUA_TSTRING: {
      size_t size = 0;
      const char* text = lua_tolstring(lua_, index, &size);
      return size <= graph::Word::kLongest ? Value(graph::Word({text, size})) : place_of(value);
    }
    default: return place_of(value);
  }

  const StackGuard guard(lua_);
  if (lua_getmetatable(lua_, index) == 0) return place_of(value);
  lua_rawget(lua_, sorts_.index());
  const int sort = lua_type(lua_, -1);
  if (sort == LUA_TSTRING && std::string_view(lua_tostring(lua_, -1)) == "parts") return parts_of(value);
  if (sort != LUA_TNUMBER) return place_of(value);
  lua_rawgeti(lua_, index, 1);
  lua_rawgeti(lua_, index, 2);
  return graph::Agent{int32_t(lua_tointeger(lua_, -3)), int32_t(lua_tointeger(lua_, -2)), lua_tonumber(lua_, -1)};
}

Value StateReader::take_value() {
  const Value value = value_of({lua_, -1});
  lua_pop(lua_, 1);
  return value;
}

Value StateReader::variable_of(const LuaTable& closure, int upvalue) {
  const StackGuard guard(lua_);
  lua_pushlightuserdata(lua_, lua_upvalueid(lua_, closure.index(), upvalue));
  lua_rawget(lua_, places_.index());
  if (!lua_isnil(lua_, -1)) return Ref{Index(lua_tointeger(lua_, -1) - 1)};

  push_hook("new_variable");
  lua_call(lua_, 0, 1);
  const LuaTable holder(lua_, -1);
  lua_upvaluejoin(lua_, holder.index(), 1, closure.index(), upvalue);
  const Ref ref = graph_.add({.form = Form::variable, .items = {Value()}});
  adopt(ref.index, holder, Form::variable);
  waiting_.push_back(ref.index);
  return ref;
}

Value StateReader::source_of(const Code::File& file) {
  auto& [index, identity] = mirror_.sources_[&file];
  if (graph_.find(index) == nullptr || graph_[index].identity != identity) {
    const syntax::Chunk& chunk = file.sites.chunk;
    const std::vector<Value> items{graph_.add_text(file.name), chunk.author == syntax::Author::library};
    index = graph_.add({.form = Form::source, .text = chunk.source, .items = items}).index;
    identity = graph_[index].identity;
    mirror_.files_[identity] = &file;
  }
  return Ref{index, false};
}

Node StateReader::obstacle(std::string what, const Code::File* file, int line) {
  Node node{.form = Form::obstacle, .text = std::move(what)};
  if (file != nullptr) node.items = {graph_.add_text(file->sites.chunk.name), double(line)};
  return node;
}

// A walk gives the items of a list first, and in order.
void StateReader::read_entries(const LuaTable& table, Node& node, bool may_have_stack) {
  constexpr size_t kUsualEntries = 8;
  table.for_each_entry([&](const LuaTable& key, const LuaTable& value) {
    const Value name = value_of(key);
    if (name == Value(double(node.items.size() + 1))) {
      node.items.push_back(value_of(value));
      return;
    }
    if (node.entries.empty() && node.form != Form::table) node.entries.reserve(kUsualEntries);
    const bool is_stack = may_have_stack && name == Value(graph::keys::kStack) && lua_isthread(lua_, value.index());
    node.entries.push_back({name, is_stack ? stack_of(lua_tothread(lua_, value.index())) : value_of(value)});
  });
}

Value StateReader::parts_of(const LuaTable& table) {
  Node node{.form = Form::parts};
  read_entries(table, node, false);
  return graph_.add(std::move(node));
}

Node StateReader::read_table(const LuaTable& table) {
  Node node{.form = Form::table};
  if (lua_getmetatable(lua_, table.index()) != 0) {
    const LuaTable meta(lua_, -1);
    const std::string sort = look_up(sorts_, meta).text();
    if (sort == "thing") return read_engines_own(table);
    if (sort == "vector") node.form = Form::vector;
    if (sort.empty()) node.metatable = place_of(meta);
  }
  if (node.form == Form::table && !look_up(names_, table).is_nil()) {
    if (look_up(hooks_["open"], table).is_nil()) return read_engines_own(table);
    node.text = look_up(names_, table).text();
  }

  const size_t length = lua_objlen(lua_, table.index());
  read_entries(table, node, false);
  if (node.form == Form::vector) return node;
  if (length != node.items.size()) node.border = uint32_t(length);
  if (look_up(walks_, table).is_nil()) return node;
  push_hook("save_walk");
  lua_pushvalue(lua_, table.index());
  lua_call(lua_, 1, 1);
  node.walk = take_value();
  return node;
}

void StateReader::add_code(const Code::File& file, size_t place, const LuaTable& closure, Node& node) {
  node.entries.push_back({graph::keys::kSource, source_of(file)});
  node.entries.push_back({graph::keys::kPlace, double(place)});
  lua_getfenv(lua_, closure.index());
  if (lua_rawequal(lua_, -1, globals_.index()) == 0)
    node.entries.push_back({graph::keys::kGlobals, value_of({lua_, -1})});
  lua_pop(lua_, 1);
}

// A variable that is never assigned again is as good as its value.
Node StateReader::read_function(const LuaTable& function) {
  lua_Debug info;
  lua_pushvalue(lua_, function.index());
  lua_getinfo(lua_, ">S", &info);
  const Code::Definition found = code_.locate(lua_, function.index(), info, false);
  if (found.file == nullptr) return read_engines_own(function);
  if (found.function == nullptr)
    return obstacle("two functions of `...` that start on one line\nGive each a line of its own", found.file,
                    found.line);

  Node node{.form = Form::closure};
  add_code(*found.file, found.function->parameters_end, function, node);
  const std::vector<const syntax::Local*>& captured = found.file->sites.captured_by(*found.function);
  int number = 0;
  for_each_upvalue(lua_, function.index(), [&](std::string_view name, const LuaTable& value) {
    ++number;
    const auto local = std::ranges::find(captured, name, &syntax::Local::name);
    if (local == captured.end()) return;
    const Value held = (*local)->reassigned ? variable_of(function, number) : value_of(value);
    if (!std::holds_alternative<graph::Nil>(held)) node.entries.push_back({graph_.add_text(name), held});
  });
  return node;
}

Node StateReader::read_engines_own(const LuaTable& object) {
  const LuaTable name = look_up(names_, object);
  if (!name.is_nil()) return {.form = Form::named, .text = name.text()};

  push_hook("describe");
  lua_pushvalue(lua_, object.index());
  lua_call(lua_, 1, 3);
  const LuaTable sort(lua_, -3);
  const LuaTable parts(lua_, -2);
  const LuaTable blamed(lua_, -1);
  if (sort.is_nil()) {
    Node node = obstacle(parts.text());
    if (!blamed.is_nil()) node.items = {graph_.add_text(blamed.place().file), double(blamed.place().line)};
    return node;
  }
  Node node{.form = Form::thing, .text = sort.text()};
  read_entries(parts, node, true);
  return node;
}

Node StateReader::read_object(const LuaTable& object) {
  switch (lua_type(lua_, object.index())) {
    case LUA_TSTRING: return {.form = Form::text, .text = object.text()};
    case LUA_TTABLE: return read_table(object);
    case LUA_TFUNCTION: return read_function(object);
    default: return read_engines_own(object);
  }
}

void StateReader::add_orphans(const Node& node) {
  Node::for_each_value(node, [&](const Value& value) {
    const Ref* ref = std::get_if<Ref>(&value);
    if (ref != nullptr && ref->may_be_code) orphans_.push_back(value);
  });
}

void StateReader::keep(Index index, Node node) {
  const Node* before = graph_.find(index);
  if (before != nullptr && is_same(*before, node)) return;
  if (before != nullptr && before->form == Form::thing) add_orphans(*before);
  if (before != nullptr && std::holds_alternative<Ref>(before->walk)) orphans_.push_back(before->walk);
  if (node.form == Form::obstacle) mirror_.obstacles_.push_back(index);
  node.identity = before != nullptr ? before->identity : graph::new_identity();
  graph_.set(index, std::make_shared<const Node>(std::move(node)));
}

void StateReader::read_waiting() {
  while (!waiting_.empty()) {
    const Index index = waiting_.back();
    waiting_.pop_back();
    const StackGuard guard(lua_);
    const LuaTable object = push_object(index);
    const Node* before = graph_.find(index);
    if (before == nullptr || before->form != Form::variable) {
      keep(index, read_object(object));
    } else if (!object.is_nil()) {
      lua_getupvalue(lua_, object.index(), 1);
      const Value value = take_value();
      if (!graph::is_same(value, before->items[0])) keep(index, {.form = Form::variable, .items = {value}});
    }
  }
}

void StateReader::sweep() {
  const std::vector<bool> is_reached = graph_.reachable();
  for (Index index = 0; index < graph_.size(); ++index) {
    if (is_reached[index] || graph_.find(index) == nullptr) continue;
    release(index);
    graph_.set(index, nullptr);
  }
  mirror_.kept_by_sweep_ = graph_.node_count();
}

void StateReader::run() {
  const bool is_first = graph_.node_count() == 0;
  waiting_ = take_changes();
  std::ranges::copy(graph_.variables(), std::back_inserter(waiting_));
  graph_.root = place_of(hooks_["root"]);
  read_waiting();
  find_open_variables();

  // Parts belong to one node, so they are known to be garbage without a search.
  while (!orphans_.empty()) {
    const Value orphan = orphans_.back();
    orphans_.pop_back();
    const Node* parts = graph_.find(orphan, Form::parts);
    if (parts == nullptr) continue;
    add_orphans(*parts);
    graph_.set(std::get<Ref>(orphan).index, nullptr);
  }

  // Other garbage is looked for when there may be as much of it as of the rest, or if it may be in the way.
  constexpr size_t kFewNodes = 1024;
  if (is_first) mirror_.kept_by_sweep_ = graph_.node_count();
  if (!mirror_.obstacles_.empty() || graph_.node_count() > 2 * mirror_.kept_by_sweep_ + kFewNodes) sweep();
  std::erase_if(mirror_.obstacles_, [&](Index index) { return graph_.find(Ref{index}, Form::obstacle) == nullptr; });
}

void Mirror::read() { StateReader(*this).run(); }

}  // namespace skein::script
