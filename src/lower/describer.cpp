#include "lower/describer.h"

#include <algorithm>
#include <ranges>

#include "platform/assert.h"
#include "syntax/frame_plan.h"

namespace skein::lower {

void Evaluator::Describer::give_up(const std::string& what) const {
  evaluator_.give_up(of_ == Of::pause ? "it keeps " + what + " across a wait" : "a deferred function keeps " + what);
}

Word Evaluator::Describer::word(Reg reg) {
  if (builder_.is_undefined(reg)) return {};
  if (const std::optional<double> known = builder_.known(reg)) return {.constant = *known};
  if (reg == evaluator_.row_) return {Word::From::slot};
  if (reg == evaluator_.id_) return {Word::From::id};
  const auto place = std::ranges::find(frame, reg) - frame.begin();
  if (place == std::ssize(frame)) frame.push_back(reg);
  return {Word::From::frame, builder_.type(reg), int(place)};
}

int Evaluator::Describer::table(const Alternative& alternative) {
  if (of_ == Of::deferred_function) evaluator_.move_to_heap(alternative, "a deferred function keeps a table");
  const auto [entry, is_new] = tables_.try_emplace(alternative.object, int(pause.tables.size()));
  if (!is_new) return entry->second;
  pause.tables.emplace_back();

  const Table& source = evaluator_.tables_.at(alternative.object);
  HeldTable made{.is_saved_form = source.is_of_engine};
  for (const auto& [key, slot] : source.slots) made.entries.emplace_back(key, held(evaluator_.flow_.get(slot)));
  pause.tables[entry->second] = std::move(made);
  return entry->second;
}

int Evaluator::Describer::closure(const Closure& closure) {
  const syntax::Function& function = *closure.function;
  if (function.chunk->author == syntax::Author::engine) give_up("a function from inside Skein");
  if (evaluator_.host_.sites(function).has_twin(function)) give_up("one of two functions of `...` on one line");
  const auto [entry, is_new] = closures_.try_emplace(&closure, int(pause.closures.size()));
  if (!is_new) return entry->second;
  pause.closures.emplace_back();

  HeldClosure made{{closure.host_function, function.parameters_end}, closure.number, closure.loop_depth > 0};
  for (const syntax::Local* local : evaluator_.host_.sites(function).captured_by(function))
    made.variables.push_back(variable(closure.scope, *local, local->name, local->reassigned));
  pause.closures[entry->second] = std::move(made);
  return entry->second;
}

Held::Case Evaluator::Describer::one_case(const Alternative& alternative) {
  Held::Case made{alternative.shape, alternative.object, word(alternative.when)};
  for (const Reg reg : alternative.regs) made.parts.push_back(word(reg));
  switch (alternative.shape) {
    case Shape::choice: made.options = *alternative.options; break;
    case Shape::table: made.object = table(alternative); break;
    case Shape::closure: made.object = closure(*alternative.closure); break;
    case Shape::record:
    case Shape::pooled:
    case Shape::heap: evaluator_.heap().keep(alternative); break;
    case Shape::text: evaluator_.give_up(kBuildsString);
    case Shape::stale: evaluator_.give_up(kKeepsFromLoop);
    case Shape::sequence:
    case Shape::body: give_up("a loop's iterator");
    default: break;
  }
  return made;
}

// A variable has no value on a path that never made it.
Held Evaluator::Describer::held(Value value) {
  Held made;
  if (value == nullptr) return made;
  for (const Alternative& each : value->alternatives)
    if (each.shape != Shape::nil && !builder_.is_false(each.when)) made.cases.push_back(one_case(each));
  return made;
}

HeldCode::Variable Evaluator::Describer::variable(const Scope* scope, const syntax::Local& local, std::string key,
                                                  bool is_shared) {
  using Lives = HeldCode::Variable::Lives;
  while (scope != nullptr && scope->local != &local) scope = scope->outer;
  if (scope == nullptr) return {std::move(key), Lives::outside};
  if (scope->is_boxed) return {std::move(key), Lives::boxed, held(scope->value)};
  if (scope->value != nullptr) return {std::move(key), Lives::here, held(scope->value)};

  if (of_ == Of::deferred_function) {
    evaluator_.lessons_->boxed.insert(&local);
    throw TryAgain{};
  }
  return {std::move(key), is_shared ? Lives::shared : Lives::here, held(evaluator_.flow_.get(scope->slot)),
          scope->slot};
}

// A loop's three states lie side by side, and `loop_states` has those that are still to come.
Value Evaluator::Describer::waiting_value(const Frame& running, const syntax::Slot& slot, Values& loop_states) {
  using Holds = syntax::Slot::Holds;
  if (slot.holds == Holds::operand) return running.operands.at(slot.operand);
  if (slot.holds == Holds::method) return running.methods.at(slot.operand);
  if (slot.holds != Holds::loop_state) evaluator_.give_up("it waits inside a table constructor");

  if (loop_states.empty()) {
    const RunningLoop* loop = running.loop;
    while (loop->statement != slot.loop) loop = loop->outer;
    loop_states = loop->states();
    std::ranges::reverse(loop_states);
  }
  const Value state = loop_states.back();
  loop_states.pop_back();
  return state;
}

// A mind that LuaJIT could not save there is left to LuaJIT, so that whether a run can be saved does not depend on
// compiling.
void Evaluator::Describer::refuse_unless_saveable(const syntax::CallSites& sites, const syntax::CallSite& site) const {
  if (sites.has_twin(*site.function)) evaluator_.give_up("it waits in one of two functions of `...` on one line");
  if (sites.has_twin(site)) evaluator_.give_up("it waits on a line whose calls cannot be told apart");
  if (!evaluator_.host_.can_resume(site)) evaluator_.give_up("it waits in a function that is at one of Lua's limits");
}

void Evaluator::Describer::add_frame(const Frame& running, const syntax::CallSites& sites,
                                     const syntax::CallSite& site) {
  auto plan = evaluator_.lessons_->plans.find(&site);
  if (plan == evaluator_.lessons_->plans.end()) {
    refuse_unless_saveable(sites, site);
    plan = evaluator_.lessons_->plans.emplace(&site, syntax::plan_frame(sites, site)).first;
  }

  HeldFrame made{{running.host_function, site.place}};
  for (const syntax::FramePlan::Variable& each : plan->second.variables) {
    if (each.read_from != each.slot) evaluator_.give_up("it waits in an assignment both to a table and to its name");
    made.variables.push_back(variable(running.scope, *each.local, each.key, each.is_shared));
  }
  Values loop_states;
  for (const syntax::Slot* slot : plan->second.waiting) {
    const bool is_read = !plan->second.unread.contains(slot);
    made.waiting.push_back(is_read ? held(waiting_value(running, *slot, loop_states)) : Held{});
  }
  SKEIN_ASSERT(loop_states.empty());

  if (plan->second.needs_varargs) {
    if (std::ranges::any_of(running.varargs, &Variant::may_be_absent)) give_up("a number of values that varies");
    made.varargs.emplace();
    for (const Value value : running.varargs) made.varargs->push_back(held(value));
  }
  pause.frames.push_back(std::move(made));
}

}  // namespace skein::lower
