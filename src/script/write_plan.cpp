// An object that both graphs have is kept, and filled again if it differs. Any other is made if something that is
// filled leads to it.
//
// Three sorts of object cannot be filled again, and are replaced. A coroutine cannot be wound back. A shared variable
// that lives in one of its slots must then be a new one. And a closure cannot be given another upvalue once it has run,
// since LuaJIT's traces may have taken the old one for a constant. Whatever holds something that is replaced must be
// filled again in its turn.
#include "script/write_plan.h"

#include <unordered_map>

namespace skein::script {
namespace {

using graph::Form;
using graph::Index;
using graph::Node;
using graph::Ref;
using graph::Value;

class Planner {
 public:
  Planner(const graph::Graph& present, const graph::Graph& wanted, const SavedCode& code)
      : present_(present), wanted_(wanted), code_(code), is_filled_(wanted.size()), is_made_(wanted.size()) {}

  WritePlan run(std::span<const Index> changed) {
    const std::vector<Index> differing = wanted_.places_that_differ(present_);
    for (const Index index : differing) {
      if (present_.find(index) != nullptr && !is_in_both(index)) plan_.released.push_back(index);
      fill_if_in_both(index);
    }
    for (const Index index : changed) fill_if_in_both(index);
    for (const Index index : present_.variables()) fill_if_in_both(index);
    need(wanted_.root);
    while (!unexplored_.empty() || !replaced_.empty()) {
      while (!unexplored_.empty()) explore();
      if (!replaced_.empty()) tell_holders();
    }

    for (const Index index : differing) {
      if (wanted_.find(index) != nullptr && !is_in_both(index) && !is_filled_[index]) plan_.skipped.push_back(index);
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool is_in_both(Index index) const {
    const Node* now = present_.find(index);
    const Node* then = wanted_.find(index);
    return now != nullptr && then != nullptr && now->identity == then->identity;
  }

  void fill_if_in_both(Index index) {
    if (is_in_both(index)) fill(index);
  }

  void fill(Index index) {
    if (is_filled_[index]) return;
    is_filled_[index] = true;
    unexplored_.push_back(index);
    const Node& node = wanted_[index];
    if (node.form == Form::parts || node.form == Form::source) return;  // They have no objects.
    plan_.filled.push_back(index);
    const bool is_coroutine = node.form == Form::thing && node.text == "coroutine";
    if (!is_in_both(index) || is_coroutine || node.form == Form::closure) make(index);
  }

  void make(Index index) {
    if (is_made_[index]) return;
    is_made_[index] = true;
    plan_.made.push_back(index);
    if (is_in_both(index)) {
      plan_.released.push_back(index);
      replaced_.push_back(index);
    }
    fill(index);
  }

  void need(const Value& value) {
    const Ref* ref = std::get_if<Ref>(&value);
    if (ref != nullptr && (!is_in_both(ref->index) || wanted_[ref->index].form == Form::parts)) fill(ref->index);
  }

  void explore() {
    const Node& node = wanted_[unexplored_.back()];
    unexplored_.pop_back();
    Node::for_each_value(node, [&](const Value& value) { need(value); });
    if (node.form != Form::thing) return;

    for (const Node* saved : code_.stack_of(node)) {
      const std::optional<SavedCode::Frame> frame = code_.frame(*saved);
      if (!frame) continue;
      for (const syntax::FramePlan::Variable& variable : frame->plan.variables) {
        if (variable.is_shared && variable.slot != 0)
          make(std::get<Ref>(code_.variable(*saved, variable.key, true)).index);
      }
    }
  }

  void find_holders() {
    has_holders_ = true;
    for (const Index index : wanted_.holders_of_code()) {
      if (!is_in_both(index)) continue;
      Node::for_each_value(wanted_[index], [&](const Value& value) {
        const Ref* ref = std::get_if<Ref>(&value);
        if (ref != nullptr && ref->may_be_code) holders_.emplace(ref->index, index);
      });
    }
  }

  void tell_holders() {
    if (!has_holders_) find_holders();
    const auto [first, last] = holders_.equal_range(replaced_.back());
    replaced_.pop_back();
    for (auto holder = first; holder != last; ++holder) {
      const bool passes_it_on = wanted_[holder->second].form == Form::parts && !is_filled_[holder->second];
      if (passes_it_on) replaced_.push_back(holder->second);
      fill(holder->second);
    }
  }

  const graph::Graph& present_;
  const graph::Graph& wanted_;
  const SavedCode& code_;
  WritePlan plan_;
  std::vector<bool> is_filled_;
  std::vector<bool> is_made_;
  std::vector<Index> unexplored_;  // Those that are filled, and may need others.
  std::vector<Index> replaced_;    // Those whose holders have yet to hear of it.
  std::unordered_multimap<Index, Index> holders_;
  bool has_holders_ = false;
};

}  // namespace

WritePlan plan_writing(const graph::Graph& present, const graph::Graph& wanted, std::span<const Index> changed,
                       const SavedCode& code) {
  return Planner(present, wanted, code).run(changed);
}

}  // namespace skein::script
