// How a function is made to go on from the middle.
//
// Lua cannot jump into a block, so the source is turned inside out. For each block round the site, the excerpt declares
// the locals that were in scope, goes on with the statement that holds the site, and then has the rest of the block.
// For a loop it has the rest of the present turn, and then the whole loop again:
//
//   while a do               do
//     local x = f()            do local x = saved[1]
//     y = x * 2 + wait()          y = saved[2] + saved.go_in(saved)
//     if y then break end         if y then goto exit end end
//   end                        while a do local x = f() ... end
//                            ::exit:: end
//
// Some of the source so stands in it twice, and its lines cannot be the chunk's. Each piece starts a line of its own.
#include "syntax/excerpt.h"

#include <fmt/core.h>

#include <algorithm>

#include "platform/assert.h"
#include "syntax/rewrite.h"
#include "syntax/rewriter.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;
using Holds = Slot::Holds;

// Writes pieces of a chunk in any order, and keeps track of their lines.
class Excerpter : public Rewriter {
 public:
  using Rewriter::Rewriter;

  Excerpt whole(const Function& function) {
    std::string parameters;
    for (const Local* parameter : function.parameters) parameters += parameter->name + ", ";
    if (function.varargs) parameters += "...";
    if (sites_.insertions.is_stamped(function)) parameters += fmt::format("{}{}", kStamp, function.number);
    if (parameters.ends_with(", ")) parameters.resize(parameters.size() - 2);

    begin(function, parameters);
    out_ += kPoll;
    copy(function.body, 0);
    return end();
  }

 protected:
  // LuaJIT takes an upvalue for a constant unless it has seen it assigned.
  void begin(const Function& function, std::string_view parameters) {
    out_ = fmt::format("{}return function() local {}", kHelpers, kSaved);
    for (const Local* captured : sites_.captured_by(function)) {
      out_ += " local " + captured->name;
      if (captured->reassigned) out_ += fmt::format(" {} = nil", captured->name);
    }
    lines_ = {function.line, function.line};
    begin_line(function.line);
    SKEIN_ASSERT(lines_.size() == Excerpt::kOwnLine + 1);
    out_ += fmt::format("return function({})", parameters);
  }

  Excerpt end() {
    begin_line(lines_.back());
    out_ += "end end";
    return {std::move(out_), std::move(lines_)};
  }

  void begin_line(int stands_for) {
    const auto copied_line_ends = std::count(out_.begin() + ptrdiff_t(counted_), out_.end(), '\n');
    for (ptrdiff_t i = 0; i < copied_line_ends; ++i) lines_.push_back(lines_.back() + 1);
    out_ += '\n';
    lines_.push_back(stands_for);
    counted_ = out_.size();
  }

  void jump_to(size_t offset) {
    begin_line(sites_.line_at(offset));
    copied_ = offset;
  }

  // Something may follow them, so a `return` at their end gets a block of its own.
  void copy(const Block& body, size_t from) {
    for (size_t i = from; i < body.size(); ++i) {
      const bool returns = body[i]->form == Does::return_;
      out_ += returns ? " do " : "";
      copy(*body[i]);
      out_ += returns ? " end " : "";
    }
  }

  void copy(const Statement& node) {
    jump_to(node.begin);
    statement(node);
    insert(node.end, node.form == Does::label ? " " : ";");  // A label must stay the last of its block.
  }

 private:
  std::vector<int> lines_;
  size_t counted_ = 0;  // The lines of the text up to here are in `lines_`.
};

class Resumer final : public Excerpter {
 public:
  Resumer(const CallSites& sites, const CallSite& site, const FramePlan& plan)
      : Excerpter(sites), site_(site), plan_(plan) {
    for (const Slot* slot : site.slots()) {
      if (slot->holds == Holds::variable) slots_of_locals_[slot->local] = slot->number;
      if (slot->holds == Holds::operand) operands_[slot->operand] = slot->number;
      if (slot->holds == Holds::method || slot->holds == Holds::table) begun_[slot->operand] = slot->number;
      if (slot->holds == Holds::loop_state) loop_states_.try_emplace(slot->loop, slot->number);
    }
  }

  Excerpt resumed() {
    const Function& function = *site_.function;
    begin(function, function.varargs ? "..." : "");
    begin_line(site_.line);
    declare(function.parameters);
    if (sites_.insertions.is_stamped(function)) out_ += " local _sk_stamp ";
    rest_of(function.body, 0, nullptr);
    return end();
  }

 private:
  template <class Node>
  [[nodiscard]] bool holds_site(const Node& node) const {
    return node.begin < site_.place && site_.place <= node.end;
  }

  [[nodiscard]] bool holds_site(const Block& body) const {
    return std::ranges::any_of(body, [&](const Statement* node) { return holds_site(*node); });
  }

  static std::string saved(int slot) { return fmt::format("{}[{}]", kSaved, slot); }

  // The same value, under the name that it had for tracebacks and for telling sites apart.
  static std::string named(const std::string& value, const std::string& name) {
    if (name.empty()) return value;
    return fmt::format("({{ [{0}] = {1} }})[{0}]", quoted(name), value);
  }

  std::string new_label() {
    ++labels_;
    return fmt::format("_sk_label_{}", labels_);
  }

  void declare(const std::vector<const Local*>& locals) {
    for (const Local* local : locals) {
      const std::string value = saved(slots_of_locals_.at(local));
      const auto kept = std::ranges::find(plan_.variables, local, &FramePlan::Variable::local);
      if (kept != plan_.variables.end() && kept->is_shared) {
        out_ += fmt::format(" local {0}; {0} = {1}; {1} = function() return {0} end;", local->name, value);
      } else {
        out_ += fmt::format(" local {} = {};", local->name, value);
      }
    }
  }

  // What comes next in the source may be a bracket, which must be on the same line.
  void replace(const Expression& node, const std::string& text) {
    insert(node.begin, "");
    jump_to(node.end);
    out_ += text;
  }

  void go_in() {
    begin_line(site_.line);
    out_ += fmt::format("{}({}", named(fmt::format("{}.go_in", kSaved), site_.name), kSaved);
    has_gone_in_ = true;
  }

  // A call whose method has been found becomes a plain one.
  void rest_of_method_call(const Expression& call, int method) {
    insert(call.begin, "");
    begin_line(call.line);
    out_ += fmt::format("{}({}, ", named(saved(method), call.text), saved(operands_.at(call.parts[0])));
    jump_to(call.parts[1]->begin);
    for (size_t i = 1; i < call.parts.size(); ++i) expression(*call.parts[i]);
    insert(call.parts.back()->end, "");
    jump_to(call.end);
    out_ += ")";
  }

  // A new table takes over the items so far. Those with keys are not known by their source, so there is room for all.
  void rest_of_table(const Expression& node, int slot) {
    const std::string old = saved(slot);
    const auto is_past_site = [&](size_t index) { return node.parts[index + 1]->end >= site_.place; };
    insert(node.begin, "{");
    size_t index = 0;
    size_t listed = 0;
    for (; !is_past_site(index); index += 2) {
      if (node.parts[index] != nullptr) continue;
      ++listed;
      out_ += fmt::format("{}[{}], ", old, listed);
    }
    const size_t keyed = listed * 2 < index ? node.parts.size() / 2 : 0;
    for (size_t n = 1; n <= keyed; ++n)
      out_ += fmt::format("[{0}.key({1}, {2})] = {1}[{0}.key({1}, {2})], ", kSaved, old, n);

    const Expression* name = node.parts[index];
    if (name != nullptr) {
      out_ += "[";
      jump_to(name->begin);
      key(*name);
      if (name->form == Form::string) {
        out_ += quoted(name->text);
      } else {
        insert(name->end, "");
      }
      out_ += "] = ";
    }
    jump_to(node.parts[index + 1]->begin);
    value_of_item(node, index);
    items(node, index + 2);
  }

  bool stands_in_for(const Expression& node) override {
    if (has_gone_in_) return false;
    const auto operand = operands_.find(&node);
    const auto begun = begun_.find(&node);
    const bool chooses = node.form == Form::binary && (node.op == Operator::and_ || node.op == Operator::or_);
    if (&node == site_.call) {
      insert(node.begin, "");
      go_in();
      jump_to(node.end);
      out_ += ")";
    } else if (operand != operands_.end()) {
      replace(node, named(saved(operand->second), name_in_messages(node)));
    } else if (begun != begun_.end() && node.form == Form::table) {
      rest_of_table(node, begun->second);
    } else if (begun != begun_.end()) {
      rest_of_method_call(node, begun->second);
    } else if (chooses && holds_site(*node.parts[1])) {
      replace(*node.parts[0], node.op == Operator::and_ ? "true" : "false");
      expression(*node.parts[1]);
    } else {
      return false;
    }
    return true;
  }

  bool stands_in_for(const Statement& node) override {
    const auto exit = exits_.find(&node);
    if (exit == exits_.end() || exit->second.empty()) return false;
    insert(node.begin, "goto " + exit->second);
    copied_ = node.end;
    return true;
  }

  std::string table_of(const Expression& target) override {
    const auto operand = operands_.find(target.parts[0]);
    return !has_gone_in_ && operand != operands_.end() ? saved(operand->second) : Rewriter::table_of(target);
  }

  // Has each `break` of a loop's body go to a label, or with none be itself again.
  void redirect_breaks(const Block& body, const std::string& label) {
    for (const Statement* node : body) {
      if (node->form == Does::break_) exits_[node] = label;
      const bool is_loop = node->body_at > 0;
      if (is_loop) continue;
      for (const Block& inner : node->blocks) redirect_breaks(inner, label);
    }
  }

  void leave_if(std::string_view sense, const Expression& condition, const std::string& exit) {
    out_ += fmt::format(" if {}(", sense);
    jump_to(condition.begin);
    expression(condition);
    insert(condition.end, fmt::format(") then goto {} end ", exit));
  }

  struct Until {
    const Expression& condition;
    std::string exit;
  };

  // A `goto` may lead back to a label that has been passed. So the block from there on follows, as a loop would.
  void rest_of(const Block& body, size_t from, const Until* until) {
    const auto finish = [&](size_t next) {
      copy(body, next);
      if (until != nullptr) leave_if("", until->condition, until->exit);
    };
    for (size_t i = from; i < body.size(); ++i) {
      const Statement& node = *body[i];
      if (holds_site(node)) {
        rest_of(node);
        return finish(i + 1);
      }
      if (node.form == Does::local || node.form == Does::local_function) declare(node.locals);
      if (node.form != Does::label) continue;

      const std::string past = new_label();
      out_ += " do ";
      rest_of(body, i + 1, until);
      out_ += fmt::format(" end goto {} ", past);
      finish(i);
      out_ += fmt::format(" ::{}:: ", past);
      return;
    }
    finish(body.size());
  }

  void rest_of_branches(const Statement& node) {
    const auto body = std::ranges::find_if(node.blocks, [&](const Block& each) { return holds_site(each); });
    if (body != node.blocks.end()) return rest_of(*body, 0, nullptr);
    const auto test = std::ranges::find_if(node.values, [&](const Expression* each) { return holds_site(*each); });
    out_ += " if ";
    jump_to((*test)->begin);
    branches(node, test - node.values.begin());
    insert(node.end, "");
  }

  void rest_of_turn(const Statement& loop, const std::string& exit) {
    const Block& body = loop.blocks[0];
    if (loop.form == Does::repeat) {
      const Until until{*loop.values[0], exit};
      return rest_of(body, 0, &until);
    }
    if (loop.form == Does::while_ && !holds_site(body)) {
      leave_if("not ", *loop.values[0], exit);
      return copy(body, 0);
    }
    if (loop.form != Does::while_) {
      const int first = loop_states_.at(&loop);
      out_ += fmt::format(" local _sk_first, _sk_second, _sk_third = {}, {}, {};", saved(first), saved(first + 1),
                          saved(first + 2));
    }
    if (!holds_site(body)) return turn_after_iterator(loop, exit);
    declare(loop.locals);
    rest_of(body, 0, nullptr);
  }

  void turn_after_iterator(const Statement& loop, const std::string& exit) {
    out_ += fmt::format(" local {} =", names_of(loop));
    go_in();
    out_ += ") ";
    const std::string control = saved(loop_states_.at(&loop) + 2);
    out_ +=
        fmt::format("if {0} == nil then goto {1} end _sk_third, {2} = {0}, {0};", control_name(loop), exit, control);
    copy(loop.blocks[0], 0);
  }

  // Of several variables with one name, as in `for _, _ in`, the first would be hidden.
  static std::string control_name(const Statement& loop) {
    const auto is_alike = [&](const Local* local) { return local->name == loop.locals[0]->name; };
    return std::ranges::count_if(loop.locals, is_alike) > 1 ? "_sk_control" : loop.locals[0]->name;
  }

  static std::string names_of(const Statement& loop) {
    std::string names = control_name(loop);
    for (size_t i = 1; i < loop.locals.size(); ++i) names += ", " + loop.locals[i]->name;
    return names;
  }

  void later_turns(const Statement& loop) {
    if (loop.form == Does::while_ || loop.form == Does::repeat) return copy(loop);
    const int first = loop_states_.at(&loop);
    const char* header =
        loop.form == Does::numeric_for ? "for {0} = {1} + {3}, {2}, {3} do" : "for {0} in {1}, {2}, {3} do";
    begin_line(sites_.line_at(loop.values[0]->begin));
    out_ += fmt::format(fmt::runtime(header), names_of(loop), saved(first), saved(first + 1), saved(first + 2));
    jump_to(loop.body_at);
    out_ += kPoll;
    block(loop.blocks[0]);
    insert(loop.end, "");
  }

  void rest_of_loop(const Statement& loop) {
    const std::string exit = new_label();
    redirect_breaks(loop.blocks[0], exit);
    out_ += " do ";
    rest_of_turn(loop, exit);
    out_ += " end ";
    redirect_breaks(loop.blocks[0], "");
    later_turns(loop);
    out_ += fmt::format(" ::{}:: ", exit);
  }

  void rest_of(const Statement& node) {
    if (node.form == Does::local) return copy(node);
    const bool is_running_loop = node.form == Does::while_ || node.form == Does::repeat || loop_states_.contains(&node);
    out_ += " do ";
    if (is_running_loop) {
      rest_of_loop(node);
    } else if (node.form == Does::if_ || node.form == Does::do_) {
      rest_of_branches(node);
    } else {
      copy(node);
    }
    out_ += " end ";
  }

  const CallSite& site_;
  const FramePlan& plan_;
  std::map<const Local*, int> slots_of_locals_;
  std::map<const Expression*, int> operands_;
  std::map<const Expression*, int> begun_;       // Method calls and constructors that hold the site.
  std::map<const Statement*, int> loop_states_;  // The first slot of each.
  std::map<const Statement*, std::string> exits_;
  int labels_ = 0;
  bool has_gone_in_ = false;  // From then on the source is copied as it is.
};

}  // namespace

Excerpt excerpt_of(const CallSites& sites, const Function& function) { return Excerpter(sites).whole(function); }

Excerpt excerpt_from(const CallSites& sites, const CallSite& site, const FramePlan& plan) {
  return Resumer(sites, site, plan).resumed();
}

}  // namespace skein::syntax
