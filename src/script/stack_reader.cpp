// Reads the frames of a paused coroutine through Lua's debug interface. Each is kept as a site in its source, its live
// variables by name, and the values that wait there; so nothing of LuaJIT's own is.
#include <algorithm>
#include <ranges>

#include "script/state_reader.h"

namespace skein::script {

using graph::Form;
using graph::Index;
using graph::Node;
using graph::Ref;
using graph::Value;
using syntax::Slot;

/// One running function of a paused coroutine.
struct StateReader::Level {
  lua_State* thread;
  int number;
  lua_Debug info;

  /// Pushes a slot's value onto `lua`'s stack. Negative numbers give `...`. False, with nothing pushed, if it has none.
  bool push_slot(int slot, lua_State* lua) const {  // NOLINT(modernize-use-nodiscard)
    if (lua_getlocal(thread, &info, slot) == nullptr) return false;
    lua_xmove(thread, lua, 1);
    return true;
  }

  [[nodiscard]] bool has_slot(int slot) const {
    if (lua_getlocal(thread, &info, slot) == nullptr) return false;
    lua_pop(thread, 1);
    return true;
  }

  /// It may be an old mark, unless the function is at a site that has one there.
  [[nodiscard]] bool has_mark(int mark, int slot) const {
    const StackGuard guard(thread);
    return lua_getlocal(thread, &info, slot) != nullptr && lua_type(thread, -1) == LUA_TNUMBER &&
           lua_tonumber(thread, -1) == mark;
  }

  [[nodiscard]] bool has_slots_of(const syntax::CallSite& site) const {
    if (has_slot(site.slot_count() + 1)) return false;
    if (site.mark_on_top() != 0) return has_mark(site.mark_on_top(), site.slot_count());
    return site.top == nullptr || has_slot(site.slot_count());
  }

  /// How it has come to call the next function in, which is slow to find.
  [[nodiscard]] lua_Debug callee() const {
    lua_Debug found{};
    if (lua_getstack(thread, number - 1, &found) != 0) lua_getinfo(thread, "n", &found);
    return found;
  }

  /// Null unless just one fits. A metamethod is called above all the slots that any site has, so none fits then.
  [[nodiscard]] const syntax::CallSite* site(const Code::Definition& running) const {
    std::vector<const syntax::CallSite*> fitting;
    for (const syntax::CallSite* each : running.file->sites.on_line(running.line)) {
      if (each->function == running.function && has_slots_of(*each)) fitting.push_back(each);
    }
    if (fitting.size() > 1) {
      const char* const given = callee().name;
      const bool is_known = given != nullptr && std::ranges::count(fitting, given, &syntax::CallSite::name) > 0;
      std::erase_if(fitting, [&](const syntax::CallSite* each) { return each->name != (is_known ? given : ""); });
    }
    return fitting.size() == 1 ? fitting[0] : nullptr;
  }
};

// Its sort names the last few values that wait in it.
std::optional<Node> StateReader::read_engine_frame(const Level& level, const LuaTable& sort) {
  if (!sort.truth()) return std::nullopt;
  Node frame{.form = Form::parts, .entries = {{graph::keys::kEngine, value_of(sort[1])}}};
  const int values = sort.size() - 1;
  if (values == 0) return frame;

  int last_slot = 0;
  while (level.has_slot(last_slot + 1)) ++last_slot;
  for (int i = 1; i <= values; ++i) {
    level.push_slot(last_slot - values + i, lua_);
    const Value value = take_value();
    if (!std::holds_alternative<graph::Nil>(value)) frame.entries.push_back({value_of(sort[i + 1]), value});
  }
  return frame;
}

void StateReader::read_slots(const Level& level, const LuaTable& function, const syntax::FramePlan& plan, Index index,
                             Node& frame) {
  const auto add = [&](const syntax::FramePlan::Variable& variable, const Value& value) {
    const bool is_open = variable.is_shared && variable.slot != 0;
    if (is_open) open_.push_back({level.thread, level.number, variable.slot, index, frame.entries.size()});
    if (is_open || !std::holds_alternative<graph::Nil>(value))
      frame.entries.push_back({graph_.add_text(variable.key), value});
  };

  int number = 0;
  for_each_upvalue(lua_, function.index(), [&](std::string_view name, const LuaTable& value) {
    ++number;
    const auto is_it = [&](const auto& variable) { return variable.slot == 0 && variable.key == name; };
    const auto variable = std::ranges::find_if(plan.variables, is_it);
    if (variable != plan.variables.end())
      add(*variable, variable->is_shared ? variable_of(function, number) : value_of(value));
  });
  for (const syntax::FramePlan::Variable& variable : plan.variables) {
    if (variable.slot == 0) continue;
    level.push_slot(variable.read_from, lua_);
    add(variable, take_value());
  }

  // Nothing else has a table that is still being made, and nothing tells when it changes.
  for (const Slot* slot : plan.waiting) {
    if (plan.unread.contains(slot)) {
      frame.items.emplace_back();
      continue;
    }
    const StackGuard guard(lua_);
    level.push_slot(slot->number, lua_);
    frame.items.push_back(slot->holds == Slot::Holds::table ? parts_of({lua_, -1}) : value_of({lua_, -1}));
  }

  if (!plan.needs_varargs) return;
  Node varargs{.form = Form::parts};
  while (level.push_slot(-int(varargs.items.size()) - 1, lua_)) varargs.items.push_back(take_value());
  frame.entries.push_back({graph::keys::kVarargs, graph_.add(std::move(varargs))});
}

Value StateReader::frame_that_is_an_obstacle(const char* what, const Code::Definition& running) {
  const Ref ref = graph_.add(obstacle(what, running.file, running.line));
  mirror_.obstacles_.push_back(ref.index);
  return ref;
}

Value StateReader::read_frame(const Level& level, const LuaTable& function, const Code::Definition& running) {
  const auto refuse = [&](const char* what) { return frame_that_is_an_obstacle(what, running); };
  const syntax::CallSite* site = level.site(running);
  if (site == nullptr && level.callee().namewhat == std::string_view("metamethod"))
    return refuse("a pause inside a metamethod");
  if (site == nullptr)
    return refuse("a pause on a line whose calls cannot be told apart\nGive it a statement of its own");
  if (!code_.can_resume(lua_, *site))
    return refuse("a pause in a function that is at one of Lua's limits\nSplit it in two");

  const syntax::FramePlan& plan = code_.plan_of(*running.file, *site);
  const Index index = graph_.take_place();
  Node frame{.form = Form::parts, .identity = graph::new_identity()};
  frame.entries.reserve(plan.variables.size() + 2);
  add_code(*running.file, site->place, function, frame);
  read_slots(level, function, plan, index, frame);
  graph_.set(index, std::make_shared<const Node>(std::move(frame)));
  return Ref{index};
}

Value StateReader::stack_of(lua_State* thread) {
  constexpr const char* kInsideEngine = "a pause inside a function that Skein has called, such as a score";
  lua_checkstack(thread, 2);
  constexpr size_t kUsualFrames = 4;
  Node stack{.form = Form::parts};
  stack.items.reserve(kUsualFrames);
  Level level{.thread = thread};
  bool is_inside_engine = false;  // Whether a function that cannot be saved has been passed.
  for (; lua_getstack(thread, level.number, &level.info) != 0; ++level.number) {
    const StackGuard guard(lua_);
    lua_getinfo(thread, "f", &level.info);
    lua_xmove(thread, lua_, 1);
    const LuaTable function(lua_, -1);
    const LuaTable sort = look_up(frames_, function);
    if (!sort.is_nil()) {
      if (std::optional<Node> frame = read_engine_frame(level, sort))
        stack.items.emplace_back(graph_.add(std::move(*frame)));
    } else {
      lua_getinfo(thread, "Sl", &level.info);
      const Code::Definition running = code_.locate(lua_, function.index(), level.info, true);
      if (running.file != nullptr && is_inside_engine) {
        stack.items.push_back(frame_that_is_an_obstacle(kInsideEngine, running));
      } else if (running.file != nullptr) {
        stack.items.push_back(read_frame(level, function, running));
      }
      is_inside_engine = running.file == nullptr;
    }
  }
  if (is_inside_engine) stack.items.push_back(frame_that_is_an_obstacle(kInsideEngine, {}));

  // One that has yet to start holds only its function.
  if (level.number == 0) {
    lua_pushvalue(thread, 1);
    lua_xmove(thread, lua_, 1);
    const std::vector<graph::Entry> entries{{graph::keys::kEngine, graph::Word("start")},
                                            {graph::Word("body"), take_value()}};
    stack.items.emplace_back(graph_.add({.form = Form::parts, .entries = entries}));
  }
  std::ranges::reverse(stack.items);
  return graph_.add(std::move(stack));
}

// Nothing tells which upvalue a slot is, if it is any. So each such slot is given a token for a moment, and the
// variables that closures hold are searched for those. One that no closure has captured yet gets a node of its own.
void StateReader::find_open_variables() {
  if (open_.empty()) return;
  const StackGuard guard(lua_);
  lua_createtable(lua_, int(open_.size()), 0);
  const LuaTable values(lua_, -1);
  const auto exchange = [&](size_t which) {
    const OpenVariable& open = open_[which];
    lua_Debug info;
    lua_getstack(open.thread, open.level, &info);
    lua_getlocal(open.thread, &info, open.slot);
    lua_xmove(open.thread, lua_, 1);
    lua_rawgeti(lua_, values.index(), int(which) + 1);
    lua_xmove(lua_, open.thread, 1);
    lua_setlocal(open.thread, &info, open.slot);
    lua_rawseti(lua_, values.index(), int(which) + 1);
  };
  for (size_t which = 0; which < open_.size(); ++which) {
    lua_pushlightuserdata(lua_, &open_[which]);
    lua_rawseti(lua_, values.index(), int(which) + 1);
  }

  // Between the two exchanges nothing may fail.
  const std::vector<Index> variables = graph_.variables();
  std::vector<std::optional<Index>> found(open_.size());
  for (size_t which = 0; which < open_.size(); ++which) exchange(which);
  for (const Index index : variables) {
    const StackGuard each(lua_);
    const LuaTable holder = push_object(index);
    if (holder.is_nil()) continue;
    lua_getupvalue(lua_, holder.index(), 1);
    const auto* token =
        lua_islightuserdata(lua_, -1) ? static_cast<const OpenVariable*>(lua_touserdata(lua_, -1)) : nullptr;
    if (token != nullptr) found[token - open_.data()] = index;
  }
  for (size_t which = 0; which < open_.size(); ++which) exchange(which);

  for (size_t which = 0; which < open_.size(); ++which) {
    Node frame = graph_[open_[which].frame];
    Value& value = frame.entries[open_[which].entry].value;
    value = found[which] ? Ref{*found[which]} : graph_.add({.form = Form::variable, .items = {value}});
    graph_.set(open_[which].frame, std::make_shared<const Node>(std::move(frame)));
  }
}

}  // namespace skein::script
