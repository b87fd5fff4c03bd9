// LuaJIT gives out a function's slots as a stack: one for each local in scope, and above those one for each value that
// waits for the rest of its statement. This walks the tree in the same order, and keeps the same stack. Whoever reads a
// paused function checks the number of its slots against that.
#include "syntax/call_sites.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "syntax/operands.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;
using Holds = Slot::Holds;

// A function may have 250, and a mark must not take it past that.
constexpr int kMostSlotsUnderMark = 150;

// These are not worth a mark. Should one pause after all, the run cannot be saved.
bool never_pauses(const Expression& call) {
  const Expression* callee = call.parts[0];
  if (call.form != Form::call) return false;
  if (callee->form == Form::global) return callee->text == "type" || callee->text == "select";
  if (callee->form != Form::index || callee->parts[0]->form != Form::global) return false;
  const std::string& library = callee->parts[0]->text;
  return library == "math" || library == "bit" || library == "string" || library == "table";
}

// Any other key of an assignment's target takes a slot.
bool fits_in_instruction(const Expression& key) {
  constexpr double kLargest = 255;
  if (key.form == Form::string) return true;
  return key.form == Form::number && key.number <= kLargest && key.number == std::floor(key.number);
}

}  // namespace

class CallSites::Finder {
 public:
  explicit Finder(CallSites& found) : found_(found) {}

  void function(const Function& node) {
    const Scope scope(*this);
    const Function* outer = std::exchange(function_, &node);
    top_ = nullptr;
    declare(node.parameters);
    if (found_.insertions.is_stamped(node)) push({});
    block(node.body);
    function_ = outer;
  }

 private:
  // Frees the slots that are taken while it lives.
  class Scope {
   public:
    explicit Scope(Finder& finder) : finder_(finder), top_(finder.top_) {}
    Scope(const Scope&) = delete;
    ~Scope() { finder_.top_ = top_; }

   private:
    Finder& finder_;
    const Slot* top_;
  };

  [[nodiscard]] int height() const { return top_ == nullptr ? 0 : top_->number; }

  void push(Slot slot) {
    slot.number = height() + 1;
    slot.below = top_;
    top_ = &found_.slots_.emplace_back(slot);
  }

  void declare(const std::vector<const Local*>& locals) {
    for (const Local* local : locals) push({.holds = Holds::variable, .local = local});
  }

  void keep(const Expression& value) { push({.holds = Holds::operand, .operand = &value}); }

  // A call has its function, a slot for LuaJIT's own use, and then its arguments.
  void begin_call_of_helper() {
    push({});
    push({});
  }

  void through_helper(const Expression& value) {
    const Scope scope(*this);
    begin_call_of_helper();
    expression(value);
  }

  void key(const Expression& value) {
    if (Insertions::goes_through_key(value)) through_helper(value);
  }

  void note_use(const Local& local) {
    for (const Function* user = function_; user != local.owner; user = user->parent) {
      std::vector<const Local*>& captured = found_.captured_by_[user->number];
      if (std::ranges::find(captured, &local) != captured.end()) return;
      captured.push_back(&local);
      found_.captured_.insert(&local);
    }
  }

  // The names of the calls that are made on one line of a function, with one number of slots in use. Each is noted, so
  // that a line with very many calls takes no long search.
  struct Names {
    std::map<int, std::set<std::string>> by_mark_on_top;
    std::set<std::string> under_any_mark;
  };

  // LuaJIT may find a name for a call that has none here.
  static bool has_like(const std::set<std::string>& names, const std::string& name) {
    return !names.empty() && (name.empty() || names.contains("") || names.contains(name));
  }

  [[nodiscard]] int mark_on_top() const { return top_ == nullptr ? 0 : top_->mark; }

  [[nodiscard]] bool needs_mark(const CallSite& site) {
    if (height() >= kMostSlotsUnderMark) return false;
    Names& earlier = names_[{function_, site.line, height()}];
    const bool is_like_unmarked = has_like(earlier.by_mark_on_top[0], site.name);
    if (mark_on_top() != 0) return is_like_unmarked || has_like(earlier.by_mark_on_top[mark_on_top()], site.name);
    return has_like(earlier.under_any_mark, site.name) || (is_like_unmarked && !never_pauses(*site.call));
  }

  void add(CallSite site) {
    site.function = function_;
    site.top = top_;
    Names& names = names_[{function_, site.line, height()}];
    names.by_mark_on_top[mark_on_top()].insert(site.name);
    if (mark_on_top() != 0) names.under_any_mark.insert(site.name);
    const CallSite& added = found_.sites_.emplace_back(std::move(site));
    found_.by_line_[added.line].push_back(&added);
    found_.by_place_[added.place] = &added;
  }

  void add_call(const Expression& call) {
    CallSite site{.place = call.end, .call = &call, .line = call.line};
    const Expression& last = *call.parts.back();
    if (last.form == Form::string && last.end == call.end) site.line = found_.line_at(call.end - 1);
    site.name = call.form == Form::method_call ? call.text : name_in_messages(*call.parts[0]);
    while (needs_mark(site)) {
      ++marks_;
      site.marks.push_back(marks_);
      begin_call_of_helper();
      push({.holds = Holds::mark, .mark = marks_});
    }
    add(std::move(site));
  }

  void operands_of_call(const Expression& call) {
    expression(*call.parts[0]);
    if (call.form == Form::method_call) {
      push({.holds = Holds::method, .operand = &call});
      push({});
      keep(*call.parts[0]);
    } else {
      keep(*call.parts[0]);
      push({});
    }
    list(std::span(call.parts).subspan(1));
  }

  void list(std::span<const Expression* const> values) {
    for (const Expression* value : values) {
      expression(*value);
      keep(*value);
    }
  }

  void index(const Expression& node) {
    expression(*node.parts[0]);
    if (plain_local(*node.parts[0], *function_) == nullptr) keep(*node.parts[0]);
    key(*node.parts[1]);
  }

  void table(const Expression& node) {
    push({.holds = Holds::table, .operand = &node});
    for (size_t i = 0; i < node.parts.size(); i += 2) {
      const Scope scope(*this);
      const Expression* name = node.parts[i];
      if (name != nullptr && Insertions::goes_through_key(*name)) {
        key(*name);
        keep(*name);
      }
      if (Insertions::is_spread(node, i)) begin_call_of_helper();
      expression(*node.parts[i + 1]);
    }
  }

  void binary(const Expression& node) {
    if (node.op == Operator::power) begin_call_of_helper();
    expression(*node.parts[0]);
    const bool has_no_call = node.parts[1]->parts.empty();
    if (!has_no_call && keeps_left_operand(node, *function_)) keep(*node.parts[0]);
    if (operand_to_make_double(node) != nullptr) begin_call_of_helper();
    expression(*node.parts[1]);
  }

  void expression(const Expression& node) {
    const Scope scope(*this);
    if (computed_starts_.erase(&node) > 0) begin_call_of_helper();
    if (node.is_call()) {
      add_call(node);
      operands_of_call(node);
    } else if (node.form == Form::local) {
      note_use(*node.local);
    } else if (node.form == Form::function) {
      function(*node.function);
    } else if (node.form == Form::index) {
      index(node);
    } else if (node.form == Form::table) {
      table(node);
    } else if (node.form == Form::binary) {
      binary(node);
    } else {
      const bool is_length = node.form == Form::unary && node.op == Operator::length;
      if (is_length || operand_to_make_double(node) != nullptr) begin_call_of_helper();
      for (const Expression* part : node.parts) expression(*part);
    }
  }

  // In `t.x, t = ...` the first store goes to the table that `t` held, so that is copied as the second target is read.
  void assignment(const Statement& node) {
    for (const Expression* target : node.targets)
      if (Insertions::is_found_before(*target)) push({});

    std::set<const Local*> tables;
    for (const Expression* target : node.targets) {
      if (target->form == Form::index) {
        computed_starts_.insert(Insertions::computed_start(*target));
        index(*target);
        const Expression& name = *target->parts[1];
        if (Insertions::goes_through_key(name)) {
          keep(name);
        } else if (!fits_in_instruction(name)) {
          push({});
        }
        tables.insert(plain_local(*target->parts[0], *function_));
      } else if (target->form == Form::local) {
        note_use(*target->local);
        if (tables.erase(target->local) > 0) push({.holds = Holds::copy, .local = target->local});
      }
    }
    list(node.values);
  }

  void for_loop(const Statement& node) {
    {
      const Scope scope(*this);
      for (const Expression* value : node.values) {
        if (Insertions::goes_through_start(node, *value)) {
          through_helper(*value);
        } else {
          expression(*value);
        }
        keep(*value);
      }
    }
    for (size_t i = 0; i < kLoopStates; ++i) push({.holds = Holds::loop_state, .loop = &node});
    if (node.form == Does::generic_for)
      add({.place = node.begin + 1, .line = found_.line_at(node.values[0]->begin), .name = "(for generator)"});
    declare(node.locals);
    block(node.blocks[0]);
  }

  // A tail call leaves no frame. It is a site all the same, in case another release keeps its line.
  void return_values(const Statement& node) {
    if (found_.insertions.keeps_its_line(node)) begin_call_of_helper();
    const bool is_tail_call = node.values.size() == 1 && node.values[0]->is_call();
    if (!is_tail_call || found_.insertions.keeps_its_line(node)) return list(node.values);

    const Expression& call = *node.values[0];
    found_.by_place_[call.end] = &found_.sites_.emplace_back(
        CallSite{.place = call.end, .function = function_, .call = &call, .line = call.line, .top = top_});
    operands_of_call(call);
  }

  void declaration(const Statement& node) {
    if (node.form == Does::local_function) {
      declare(node.locals);
      expression(*node.values[0]);
      return;
    }
    {
      const Scope scope(*this);
      list(node.values);
    }
    declare(node.locals);
  }

  void statement(const Statement& node) {
    if (node.form == Does::local || node.form == Does::local_function) return declaration(node);
    const Scope scope(*this);
    if (node.form == Does::assign) {
      assignment(node);
    } else if (node.form == Does::return_) {
      return_values(node);
    } else if (node.form == Does::numeric_for || node.form == Does::generic_for) {
      for_loop(node);
    } else if (node.form == Does::repeat) {
      for (const Statement* inner : node.blocks[0]) statement(*inner);
      expression(*node.values[0]);
    } else {
      for (const Expression* value : node.values) expression(*value);
      for (const Block& body : node.blocks) block(body);
    }
  }

  void block(const Block& body) {
    const Scope scope(*this);
    for (const Statement* node : body) statement(*node);
  }

  CallSites& found_;
  const Function* function_ = nullptr;
  const Slot* top_ = nullptr;
  int marks_ = 0;
  std::set<const Expression*> computed_starts_;  // That are yet to be come to.
  std::map<std::tuple<const Function*, int, int>, Names> names_;
};

std::vector<const Slot*> CallSite::slots() const {
  std::vector<const Slot*> all(slot_count());
  for (const Slot* slot = top; slot != nullptr; slot = slot->below) all[slot->number - 1] = slot;
  return all;
}

CallSites::CallSites(const Chunk& chunk, const std::set<std::string>& may_fail)
    : chunk(chunk), insertions(chunk, may_fail), line_starts_{0}, captured_by_(chunk.functions.size()) {
  for (size_t at = chunk.source.find('\n'); at != std::string::npos; at = chunk.source.find('\n', at + 1))
    line_starts_.push_back(at + 1);
  Finder(*this).function(chunk.functions.front());
}

int CallSites::line_at(size_t offset) const {
  return int(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

std::span<const int> CallSites::marks_of(const Expression& call) const { return by_place_.at(call.end)->marks; }

bool CallSites::has_twin(const CallSite& site) const {
  const auto is_twin = [&](const CallSite* other) {
    const bool has_same_slots = other->function == site.function && other->slot_count() == site.slot_count();
    const bool may_have_its_mark =
        other->mark_on_top() == 0 || site.mark_on_top() == 0 || other->mark_on_top() == site.mark_on_top();
    return other != &site && has_same_slots && may_have_its_mark && other->name == site.name;
  };
  return std::ranges::any_of(on_line(site.line), is_twin);
}

// One that does not take `...` has a stamp.
bool CallSites::has_twin(const Function& function) const {
  const auto is_twin = [&](const Function& other) {
    if (&other == &function || !other.varargs || other.line != function.line) return false;
    return std::ranges::equal(other.parameters, function.parameters, {}, &Local::name, &Local::name);
  };
  return function.varargs && std::ranges::any_of(chunk.functions, is_twin);
}

std::span<const CallSite* const> CallSites::on_line(int line) const {
  const auto found = by_line_.find(line);
  if (found == by_line_.end()) return {};
  return found->second;
}

const CallSite* CallSites::at(size_t place) const {
  const auto found = by_place_.find(place);
  return found == by_place_.end() ? nullptr : found->second;
}

const std::vector<const Local*>& CallSites::captured_by(const Function& function) const {
  return captured_by_[function.number];
}

std::string name_in_messages(const Expression& value) {
  if (value.form == Form::local || value.form == Form::global) return value.text;
  const bool is_field = value.form == Form::index && value.parts[1]->form == Form::string;
  return is_field ? value.parts[1]->text : "";
}

}  // namespace skein::syntax
