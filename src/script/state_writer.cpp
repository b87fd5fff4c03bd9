// Writes a graph to Lua, by the plan of write_plan.h. Objects may hold one another in circles, so all are first made
// blank, and then filled. A shared variable that lives in a slot exists only once its coroutine has been entered, so
// closures get their shared variables last.
#include <fmt/core.h>

#include <algorithm>

#include "script/mirror.h"
#include "script/write_plan.h"
#include "syntax/excerpt.h"

namespace skein::script {

using graph::Form;
using graph::Index;
using graph::Node;
using graph::Ref;
using graph::Value;

class StateWriter : Bench {
 public:
  StateWriter(Mirror& mirror, const graph::Graph& wanted)
      : Bench(mirror),
        wanted_(wanted),
        saved_(wanted, code_, mirror.files_),
        agents_(hooks_["agents"]),
        pending_(LuaTable::push_new(lua_)) {}

  bool run() {
    const Node* root = wanted_.find(wanted_.root, Form::thing);
    if (root == nullptr || root->text != "model") refuse_state("it holds no model");
    const WritePlan plan = plan_writing(graph_, wanted_, take_changes(), saved_);
    for (const Index index : plan.released) release(index);
    is_new_.resize(wanted_.size());
    for (const Index index : plan.made) make(index);
    for (const Index index : plan.filled)
      if (wanted_[index].form != Form::thing) fill(index);
    for (const Index index : plan.filled)
      if (wanted_[index].form == Form::thing) fill(index);
    for (const Link& link : open_variables_) adopt_open_variable(link);
    for (const Link& link : captures_) capture(link);

    graph_ = wanted_;
    for (const Index index : plan.skipped) graph_.set(index, nullptr);
    std::erase_if(mirror_.obstacles_, [&](Index index) { return graph_.find(Ref{index}, Form::obstacle) == nullptr; });
    if (mirror_.kept_by_sweep_ == 0) mirror_.kept_by_sweep_ = graph_.node_count();
    push_hook("finish");
    lua_call(lua_, 0, 1);
    return lua_toboolean(lua_, -1) != 0;
  }

 private:
  static constexpr int kDeepestParts = 16;

  // A variable, and an upvalue of a closure or a slot of a frame.
  struct Link {
    Index variable;
    int holder;  // In `pending_`.
    int number;
  };

  int remember(const LuaTable& holder) {
    ++pending_count_;
    lua_pushvalue(lua_, holder.index());
    lua_rawseti(lua_, pending_.index(), pending_count_);
    return pending_count_;
  }

  void push_agent(const graph::Agent& agent) {
    lua_createtable(lua_, 2, 0);
    lua_pushinteger(lua_, agent.slot);
    lua_rawseti(lua_, -2, 1);
    lua_pushnumber(lua_, agent.id);
    lua_rawseti(lua_, -2, 2);
    lua_rawgeti(lua_, agents_.index(), agent.kind);
    lua_setmetatable(lua_, -2);
  }

  void push_node(Index index) {
    const Node& node = wanted_[index];
    if (node.form == Form::variable || node.form == Form::source) refuse_state("a value is of no type of Lua's");
    if (node.form != Form::parts) {
      push_object(index);
      return;
    }
    ++depth_;
    if (depth_ > kDeepestParts) refuse_state("its parts nest too deep");
    push_parts(node);
    --depth_;
  }

  void push(const Value& value) {
    if (const auto* truth = std::get_if<bool>(&value)) {
      lua_pushboolean(lua_, *truth ? 1 : 0);
    } else if (const auto* number = std::get_if<double>(&value)) {
      lua_pushnumber(lua_, *number);
    } else if (const auto* word = std::get_if<graph::Word>(&value)) {
      push_text(lua_, word->text());
    } else if (const auto* agent = std::get_if<graph::Agent>(&value)) {
      push_agent(*agent);
    } else if (const auto* ref = std::get_if<Ref>(&value)) {
      push_node(ref->index);
    } else {
      lua_pushnil(lua_);
    }
  }

  void push_key(const Value& key) {
    if (!std::holds_alternative<graph::Agent>(key)) return push(key);
    push_hook("key");
    push(key);
    lua_call(lua_, 1, 1);
  }

  void store_entries(const Node& node, const LuaTable& table) {
    for (size_t i = 0; i < node.items.size(); ++i) {
      push(node.items[i]);
      lua_rawseti(lua_, table.index(), int(i) + 1);
    }
    for (const graph::Entry& entry : node.entries) {
      push_key(entry.key);
      const bool is_stack = node.form == Form::thing && entry.key == Value(graph::keys::kStack);
      if (is_stack) {
        push_stack(node);
      } else {
        push(entry.value);
      }
      lua_rawset(lua_, table.index());
    }
  }

  void push_parts(const Node& node) {
    lua_createtable(lua_, int(node.items.size()), int(node.entries.size()));
    store_entries(node, {lua_, -1});
  }

  // With room for just so many items, `#` gives a table with holes the length that it had.
  void push_blank_table(const Node& node) {
    const size_t entries = node.items.size() + node.entries.size();
    const size_t room = node.border > 0 && node.border <= 4 * entries ? node.border : node.items.size();
    lua_createtable(lua_, int(room), int(node.entries.size()));
  }

  void call_hook(const char* hook, std::string_view argument) {
    push_hook(hook);
    push_text(lua_, argument);
    lua_call(lua_, 1, 1);
  }

  void make(Index index) {
    const StackGuard guard(lua_);
    const Node& node = wanted_[index];
    if (node.form == Form::text) {
      push_text(lua_, node.text);
    } else if (node.form == Form::closure) {
      code_.push_closure(lua_, saved_.file_of(node), saved_.function_of(node));
    } else if (node.form == Form::variable || node.form == Form::thing) {
      call_hook(node.form == Form::variable ? "new_variable" : "make", node.text);
    } else if (!node.text.empty() || node.form == Form::named) {
      call_hook(node.form == Form::named ? "named" : "open_named", node.text);
    } else {
      push_blank_table(node);
    }
    is_new_[index] = true;

    // Two nodes may have one string, or one name.
    const LuaTable object(lua_, -1);
    const bool has_a_place = node.form != Form::variable && !look_up(places_, object).is_nil();
    const bool may_be_shared = node.form == Form::text || node.form == Form::named;
    if (has_a_place && !may_be_shared) refuse_state(fmt::format("it has '{}' twice", node.text));
    adopt(index, object, node.form);
  }

  void set_globals(const Node& code, const LuaTable& closure) {
    const Value& globals = code[graph::keys::kGlobals];
    if (std::holds_alternative<graph::Nil>(globals)) return;
    if (wanted_.find(globals, Form::table) == nullptr) refuse_state("a function's globals are no table");
    push_hook("never_seal");
    push(globals);
    lua_call(lua_, 1, 0);
    push(globals);
    lua_setfenv(lua_, closure.index());
  }

  // `is_shared` says of an upvalue's name whether it is, and gives nothing for one that is to stay nil.
  template <class IsShared>
  void set_upvalues(const Node& code, const LuaTable& closure, IsShared is_shared) {
    set_globals(code, closure);
    int number = 0;
    for_each_upvalue(lua_, closure.index(), [&](std::string_view name, const LuaTable& /*value*/) {
      ++number;
      const std::optional<bool> shares = is_shared(name);
      if (!shares) return;
      const Value value = saved_.variable(code, name, *shares);
      if (*shares) {
        captures_.push_back({std::get<Ref>(value).index, remember(closure), number});
      } else {
        push(value);
        lua_setupvalue(lua_, closure.index(), number);
      }
    });
  }

  void fill_closure(const Node& node, const LuaTable& closure) {
    const auto& captured = saved_.file_of(node).sites.captured_by(saved_.function_of(node));
    set_upvalues(node, closure, [&](std::string_view name) -> std::optional<bool> {
      const auto local = std::ranges::find(captured, name, &syntax::Local::name);
      if (local == captured.end()) return std::nullopt;
      return (*local)->reassigned;
    });
  }

  void store_slots(const Node& node, const syntax::FramePlan& plan, const LuaTable& frame) {
    for (const syntax::FramePlan::Variable& variable : plan.variables) {
      if (variable.slot == 0) continue;
      const Value value = saved_.variable(node, variable.key, variable.is_shared);
      if (variable.is_shared) open_variables_.push_back({std::get<Ref>(value).index, remember(frame), variable.slot});
      push(variable.is_shared ? wanted_[std::get<Ref>(value).index].items[0] : value);
      lua_rawseti(lua_, frame.index(), variable.slot);
    }
    for (size_t i = 0; i < plan.waiting.size(); ++i) {
      push(node.items[i]);
      lua_rawseti(lua_, frame.index(), plan.waiting[i]->number);
    }

    const Node* varargs = wanted_.find(node[graph::keys::kVarargs], Form::parts);
    if (varargs == nullptr) return;
    push_parts(*varargs);
    LuaTable(lua_, -1).set("n", double(varargs->items.size()));
    frame.take("varargs");
  }

  // See SavedFrame in state/stacks.lua.
  void push_frame(const Node& node) {
    constexpr int kOtherMembers = 4;
    const std::optional<SavedCode::Frame> paused = saved_.frame(node);
    if (!paused) return push_parts(node);
    lua_createtable(lua_, paused->site.slot_count(), kOtherMembers);
    const LuaTable frame(lua_, -1);
    store_slots(node, paused->plan, frame);

    code_.push_resumer(lua_, paused->file, paused->site);
    const LuaTable resumer(lua_, -1);
    int number = 0;
    set_upvalues(node, resumer, [&](std::string_view name) -> std::optional<bool> {
      ++number;
      if (name == syntax::kSaved) {
        lua_pushvalue(lua_, frame.index());
        lua_setupvalue(lua_, resumer.index(), number);
      }
      for (const syntax::FramePlan::Variable& variable : paused->plan.variables)
        if (variable.slot == 0 && variable.key == name) return variable.is_shared;
      return std::nullopt;
    });
    frame.take("run");
  }

  void push_stack(const Node& thing) {
    const LuaTable frames = LuaTable::push_new(lua_);
    for (const Node* frame : saved_.stack_of(thing)) {
      push_frame(*frame);
      frames.append();
    }
  }

  // A later release may have given one of its own tables a function that the save lacks.
  void clear(const Node& node, const LuaTable& table, bool is_new) {
    table.for_each_entry([&](const LuaTable& key, const LuaTable& value) {
      const bool is_the_engines = is_new && lua_type(lua_, key.index()) == LUA_TSTRING &&
                                  look_up(hooks_["names"], value).text() == node.text + "." + key.text();
      if (is_the_engines) return;
      lua_pushvalue(lua_, key.index());
      lua_pushnil(lua_);
      lua_rawset(lua_, table.index());
    });
  }

  void fill_table(const Node& node, const LuaTable& table, bool is_new) {
    const bool is_blank = is_new && node.text.empty();
    if (!is_blank || !std::holds_alternative<graph::Nil>(node.walk)) {
      push_hook("prepare_table");
      lua_pushvalue(lua_, table.index());
      push(node.walk);
      lua_call(lua_, 2, 0);
    }
    if (!is_blank) clear(node, table, is_new);
    store_entries(node, table);
    push(node.metatable);
    if (!lua_isnil(lua_, -1) && !lua_istable(lua_, -1)) refuse_state("a metatable is no table");
    lua_setmetatable(lua_, table.index());
  }

  void fill_vector(const Node& node, const LuaTable& vector) {
    store_entries(node, vector);
    if (hooks_["vectors"][int(node.items.size())].is_nil()) refuse_state("a vector has too many parts, or too few");
    lua_setmetatable(lua_, vector.index());
  }

  void fill(Index index) {
    const StackGuard guard(lua_);
    const Node& node = wanted_[index];
    const LuaTable object = push_object(index);
    if (node.form == Form::table) {
      fill_table(node, object, is_new_[index]);
    } else if (node.form == Form::vector) {
      fill_vector(node, object);
    } else if (node.form == Form::closure) {
      fill_closure(node, object);
    } else if (node.form == Form::variable && !object.is_nil()) {
      push(node.items[0]);
      lua_setupvalue(lua_, object.index(), 1);
    } else if (node.form == Form::thing) {
      push_hook("fill");
      push_text(lua_, node.text);
      lua_pushvalue(lua_, object.index());
      push_parts(node);
      lua_call(lua_, 3, 0);
    }
  }

  // The resumed function has left a closure of the variable in place of its value.
  void adopt_open_variable(const Link& link) {
    const StackGuard guard(lua_);
    const LuaTable closure = pending_[link.holder][link.number];
    if (!lua_isfunction(lua_, closure.index()) || lua_getupvalue(lua_, closure.index(), 1) == nullptr)
      refuse_state("a paused function was not reached");
    lua_pushlightuserdata(lua_, lua_upvalueid(lua_, push_object(link.variable).index(), 1));
    lua_pushnil(lua_);
    lua_rawset(lua_, places_.index());
    adopt(link.variable, closure, Form::variable);
  }

  void capture(const Link& link) {
    const StackGuard guard(lua_);
    const LuaTable variable = push_object(link.variable);
    if (variable.is_nil()) refuse_state("a closure has captured a variable that is gone");
    lua_upvaluejoin(lua_, pending_[link.holder].index(), link.number, variable.index(), 1);
  }

  const graph::Graph& wanted_;
  const SavedCode saved_;
  const LuaTable agents_;
  const LuaTable pending_;  // The closures and frames that links name.
  int pending_count_ = 0;
  std::vector<bool> is_new_;
  std::vector<Link> open_variables_;
  std::vector<Link> captures_;
  int depth_ = 0;
};

bool Mirror::write(const graph::Graph& wanted) { return StateWriter(*this, wanted).run(); }

}  // namespace skein::script
