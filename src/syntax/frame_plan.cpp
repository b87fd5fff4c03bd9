#include "syntax/frame_plan.h"

#include <algorithm>
#include <ranges>

#include "syntax/operands.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;
using Holds = Slot::Holds;

// Locals, and `for` statements, which stand for their three states. Null stands for `...`.
using Live = std::set<const void*>;

// Finds the variables that are live at a site. It goes through the function backwards, taking what is live after each
// piece to what is live before it. A jump back needs what is live at its target, which is not yet known; so that is
// remembered from pass to pass, until it stops growing.
class Liveness {
 public:
  Liveness(const CallSites& sites, const CallSite& site) : sites_(sites), site_(site) {}

  Live at_site() {
    do {
      has_grown_ = false;
      dropped_.clear();
      Live live;
      block(site_.function->body, live);
    } while (has_grown_);
    return at_site_;
  }

  /// Whether nothing reads what an expression gives. Call `at_site` first.
  [[nodiscard]] bool is_dropped(const Expression* value) const { return dropped_.contains(value); }

 private:
  static void join(Live& live, const Live& more) { live.insert(more.begin(), more.end()); }

  void remember(const Statement& target, const Live& live) {
    Live& known = at_targets_[&target];
    const size_t before = known.size();
    join(known, live);
    if (known.size() > before) has_grown_ = true;
  }

  static void forget(const std::vector<const Local*>& declared, Live& live) {
    for (const Local* local : declared) live.erase(local);
  }

  void read_late(const Expression& value, Live& live) const {
    if (const Local* local = plain_local(value, *site_.function)) live.insert(local);
  }

  void expression(const Expression& node, Live& live) {
    if (&node == site_.call) join(at_site_, live);
    if (node.form == Form::local) live.insert(node.local);
    if (node.form == Form::varargs) live.insert(nullptr);
    if (node.form == Form::function) {
      for (const Local* captured : sites_.captured_by(*node.function)) live.insert(captured);
    }
    const bool chooses = node.op == Operator::and_ || node.op == Operator::or_;
    const bool may_read_late = node.form == Form::binary && !chooses && !keeps_left_operand(node, *site_.function);
    if (may_read_late || node.form == Form::index) read_late(*node.parts[0], live);
    list(node.parts, live);
  }

  void list(const std::vector<const Expression*>& values, Live& live) {
    for (const Expression* value : std::views::reverse(values))
      if (value != nullptr) expression(*value, live);
  }

  // To assign to a shared variable is to use it, since others see the change.
  void assignment(const Statement& node, Live& live) {
    for (const Expression* target : node.targets) {
      if (target->form != Form::local) continue;
      if (sites_.is_shared(*target->local)) {
        live.insert(target->local);
      } else {
        live.erase(target->local);
      }
    }
    for (const Expression* target : node.targets)
      if (target->form == Form::index) read_late(*target->parts[0], live);
    list(node.values, live);
    for (const Expression* target : std::views::reverse(node.targets)) list(target->parts, live);
  }

  void branches(const Statement& node, Live& live) {
    const Live after = live;
    const bool has_else = node.blocks.size() > node.values.size();
    if (has_else) block(node.blocks.back(), live);
    for (size_t i = node.values.size(); i > 0; --i) {
      Live taken = after;
      block(node.blocks[i - 1], taken);
      join(live, taken);
      expression(*node.values[i - 1], live);
    }
  }

  // Each loop is remembered by what is live as a turn of it begins.
  void loop(const Statement& node, Live& live) {
    after_loops_.push_back(live);
    if (node.form == Does::repeat) {
      join(live, at_targets_[&node]);
      expression(*node.values[0], live);
      block(node.blocks[0], live);
    } else {
      Live in_body = at_targets_[&node];
      in_body.insert(&node);
      block(node.blocks[0], in_body);
      forget(node.locals, in_body);
      join(live, in_body);
      if (node.form == Does::while_) expression(*node.values[0], live);
    }
    remember(node, live);
    after_loops_.pop_back();

    if (node.form == Does::generic_for && site_.place == node.begin + 1) {
      join(at_site_, live);
      at_site_.insert(&node);
    }
    live.erase(&node);
    if (node.form == Does::numeric_for || node.form == Does::generic_for) list(node.values, live);
  }

  [[nodiscard]] Live at_label(const std::string& name) {
    for (const Block* body : std::views::reverse(blocks_)) {
      for (const Statement* node : *body)
        if (node->form == Does::label && node->label == name) return at_targets_[node];
    }
    return {};
  }

  // `live` is what is so after the statement.
  void note_dropped_values(const Statement& node, const Live& live) {
    for (size_t i = 0; i < node.values.size(); ++i) {
      const bool is_for_nothing =
          node.form == Does::local && (i >= node.locals.size() || !live.contains(node.locals[i]));
      const bool has_no_target = node.form == Does::assign && i >= node.targets.size();
      const bool is_past_states = node.form == Does::generic_for && i >= kLoopStates;
      if (is_for_nothing || has_no_target || is_past_states) dropped_.insert(node.values[i]);
    }
  }

  void statement(const Statement& node, Live& live) {
    note_dropped_values(node, live);
    switch (node.form) {
      case Does::assign: return assignment(node, live);
      case Does::if_: return branches(node, live);
      case Does::do_: return block(node.blocks[0], live);
      case Does::while_:
      case Does::repeat:
      case Does::numeric_for:
      case Does::generic_for: return loop(node, live);
      case Does::label: return remember(node, live);
      case Does::break_: live = after_loops_.empty() ? Live{} : after_loops_.back(); break;
      case Does::goto_: live = at_label(node.label); break;
      case Does::return_: live.clear(); break;
      default: break;
    }
    forget(node.locals, live);
    list(node.values, live);
    forget(node.locals, live);  // A local function may name itself.
  }

  void block(const Block& body, Live& live) {
    blocks_.push_back(&body);
    for (const Statement* node : std::views::reverse(body)) statement(*node, live);
    blocks_.pop_back();
  }

  const CallSites& sites_;
  const CallSite& site_;
  Live at_site_;
  std::set<const Expression*> dropped_;
  std::map<const Statement*, Live> at_targets_;
  std::vector<Live> after_loops_;
  std::vector<const Block*> blocks_;
  bool has_grown_ = false;
};

}  // namespace

FramePlan plan_frame(const CallSites& sites, const CallSite& site) {
  Liveness liveness(sites, site);
  const Live live = liveness.at_site();
  FramePlan plan{.needs_varargs = live.contains(nullptr)};
  std::map<std::string, size_t> hidden;
  const auto add = [&](const Local* local, int slot) {
    const std::string key = local->name + std::string(hidden[local->name], '\'');
    ++hidden[local->name];
    if (live.contains(local)) plan.variables.push_back({local, key, slot, slot, sites.is_shared(*local)});
  };

  for (const Local* local : sites.captured_by(*site.function)) add(local, 0);
  for (const Slot* slot : site.slots()) {
    if (slot->holds == Holds::variable) {
      add(slot->local, slot->number);
    } else if (slot->holds == Holds::copy) {
      const auto copied = std::ranges::find(plan.variables, slot->local, &FramePlan::Variable::local);
      if (copied != plan.variables.end() && !copied->is_shared) copied->read_from = slot->number;
    } else if (slot->holds != Holds::nothing && slot->holds != Holds::mark) {
      plan.waiting.push_back(slot);
      const bool is_of_last_turn = slot->holds == Holds::loop_state && !live.contains(slot->loop);
      const bool is_dropped = slot->holds == Holds::operand && liveness.is_dropped(slot->operand);
      if (is_of_last_turn || is_dropped) plan.unread.insert(slot);
    }
  }
  return plan;
}

}  // namespace skein::syntax
