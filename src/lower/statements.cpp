#include <fmt/core.h>

#include <array>
#include <cmath>

#include "lower/builtin_call.h"
#include "lower/captured_writes.h"

namespace skein::lower {
namespace {

using Does = syntax::Statement::Form;
using Form = syntax::Expression::Form;

// A loop of fewer steps than this is unrolled, if its bounds are known.
constexpr double kUnrolledSteps = 4;
constexpr double kEagerlyUnrolledSteps = 64;

bool is_call_of(const syntax::Expression* expression, std::string_view name) {
  return expression->form == Form::call && expression->parts[0]->text == name;
}

}  // namespace

void Evaluator::bind(const syntax::Local* local, Value value) {
  Scope binding{local, value, Flow::kNoSlot, frame().scope};
  if (lessons_ != nullptr && lessons_->boxed.contains(local)) {
    binding.is_boxed = true;
    binding.value = heap_->make_box({local, frame().calls});
    heap_->set_boxed(binding.value, value);
  } else if (local->reassigned) {
    binding.value = nullptr;
    binding.slot = flow_.new_slot();
    flow_.set(binding.slot, value);
  }
  frame().scope = &scopes_.emplace_back(binding);
}

void Evaluator::bind(const std::vector<const syntax::Local*>& locals, const Values& values) {
  for (size_t i = 0; i < locals.size(); ++i) bind(locals[i], nth(values, i));
}

const Scope* Evaluator::find(const syntax::Local* local) const {
  const Scope* scope = frames_.back().scope;
  while (scope != nullptr && scope->local != local) scope = scope->outer;
  return scope;
}

void Evaluator::execute(const syntax::Block& block) {
  const Scoped scoped(frame());
  execute_in_scope(block);
}

// The function is in its own scope, so it is bound before it is made.
void Evaluator::local_function(const Statement& statement) {
  bind(statement.locals[0], values_.nil());
  Scope& binding = scopes_.back();
  const Value function = evaluate(statement.values[0]);
  if (binding.is_boxed) {
    heap_->set_boxed(binding.value, function);
  } else if (binding.value != nullptr) {
    binding.value = function;
  } else {
    flow_.set(binding.slot, function);
  }
}

// The library has a `fail` for each of its checks, and to leave each by an exception would be slow.
void Evaluator::call_statement(const Expression* call) {
  if (in_engine() && is_call_of(call, "fail")) {
    const HostValue callee = values_.known(evaluate(call->parts[0])).value_or(HostValue{});
    const Builtin* builtin = callee.type == HostValue::Type::function ? host_.builtin(callee.object) : nullptr;
    if (builtin != nullptr && builtin->compile == compile::fail) {
      end_in_failure(first(evaluate_arguments(call)), 1);
      return;
    }
  }
  evaluate_all(call);
}

// In LuaJIT's order: the targets' tables and keys, then the values, then the stores from right to left.
void Evaluator::assign(const Statement& statement) {
  struct Entry {
    Value table = nullptr;
    Value key = nullptr;
  };
  const std::vector<const Expression*>& targets = statement.targets;
  std::vector<Entry> entries(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    if (targets[i]->form != Form::index) continue;
    entries[i].table = evaluate(targets[i]->parts[0]);
    entries[i].key = evaluate(targets[i]->parts[1]);
  }
  const Values values = evaluate_list(statement.values);
  frame().line = statement.last_line;
  for (size_t i = 0; i < targets.size(); ++i)
    if (targets[i]->form == Form::index) entries[i].table = when_used(targets[i]->parts[0], entries[i].table);

  for (size_t left = targets.size(); left > 0; --left) {
    const size_t i = left - 1;
    const Expression* target = targets[i];
    if (target->form == Form::index) {
      store(entries[i].table, entries[i].key, nth(values, i), target->parts[0]);
      continue;
    }
    const Scope* binding = target->form == Form::local ? find(target->local) : nullptr;
    if (binding == nullptr) write_to_captured(outer_variable(*target));
    if (binding->is_boxed) heap_->set_boxed(binding->value, nth(values, i));
    if (!binding->is_boxed) flow_.set(binding->slot, nth(values, i));
  }
}

// The value of a local that is never assigned again and may be of several types. Null for any other expression.
Value Evaluator::mixed_local(const Expression* name) const {
  if (name->form != Form::local) return nullptr;
  const Scope* binding = find(name->local);
  if (binding == nullptr || binding->value == nullptr) return nullptr;
  return binding->value->is_mixed() ? binding->value : nullptr;
}

// Knows `x == nil`, and in the library, where `type` is sure to be Lua's, `type(x) == "name"`.
void Evaluator::assume_equality(const Expression* left, const Expression* right, bool equal) {
  if (right->form == Form::nil) {
    if (const Value value = mixed_local(left)) bind(left->local, values_.narrowed(value, "nil", equal));
  } else if (in_engine() && right->form == Form::string && is_call_of(left, "type")) {
    const Expression* name = left->parts[1];
    if (const Value value = mixed_local(name)) bind(name->local, values_.narrowed(value, right->text, equal));
  }
}

void Evaluator::assume(const Expression* test, bool truth) {
  const auto is_binary = [&](Operator op) { return test->form == Form::binary && test->op == op; };
  if (test->form == Form::unary && test->op == Operator::not_) {
    assume(test->parts[0], !truth);
  } else if (is_binary(truth ? Operator::and_ : Operator::or_)) {
    assume(test->parts[0], truth);
    assume(test->parts[1], truth);
  } else if (is_binary(Operator::equal)) {
    assume_equality(test->parts[0], test->parts[1], truth);
  } else if (is_binary(Operator::unequal)) {
    assume_equality(test->parts[0], test->parts[1], !truth);
  } else if (const Value value = mixed_local(test)) {
    bind(test->local, values_.narrowed(value, truth));
  }
}

// If an arm does not come back, what its failed test tells still holds after the whole statement.
void Evaluator::if_chain(const Statement& statement, size_t arm) {
  if (arm >= statement.values.size()) {
    if (arm < statement.blocks.size()) execute(statement.blocks[arm]);
    return;
  }
  const Expression* test = statement.values[arm];
  const Scope* const outer = frame().scope;
  bool came_back = false;
  const Flow::Code then = [&] {
    const Scoped scoped(frame());
    assume(test, true);
    execute(statement.blocks[arm]);
    came_back = flow_.is_live();
    return Values{};
  };
  const Flow::Code otherwise = [&] {
    assume(test, false);
    if_chain(statement, arm + 1);
    return Values{};
  };
  const bool rare = in_engine() && is_call_of(test, "rarely");
  flow_.branch(values_.truth(evaluate(test)), then, otherwise, rare);
  if (came_back) frame().scope = outer;
}

void Evaluator::breakable(const std::function<void()>& code) {
  const Scoped scoped(frame());
  flow_.block([&](Flow::Label label) {
    frame().on_break = label;
    code();
    return Values{};
  });
}

// A model's loop may never end, so each of its turns looks whether the run must stop.
void Evaluator::repeat(const std::function<void()>& turn) {
  const int line = frame().line;
  const auto code = [&] {
    const Scoped scoped(frame());
    frame().line = line;
    if (!in_engine()) poll();
    turn();
  };
  if (flow_.cuts_loop_short()) {
    std::optional<Changed<bool>> unsure;
    if (heap_) unsure.emplace(heap_->depths_mislead, true);
    code();
    if (flow_.is_live()) flow_.exit(frame().on_break);
    return;
  }
  const size_t first_made = heap_ ? heap_->places_made() : 0;
  const bool settled = flow_.loop(code);
  frame().line = line;
  if (!settled) give_up("the types of this loop's variables keep changing from turn to turn");
  if (heap_) heap_->free_in_turns(first_made);
}

void Evaluator::break_unless(Reg condition) {
  flow_.only_if(builder_.negation(condition), [&] { flow_.exit(frame().on_break); });
}

void Evaluator::turn_of(const Statement& loop, const Values& variables) {
  if (!flow_.is_live()) return;
  const Scoped scoped(frame());
  bind(loop.locals, variables);
  execute(loop.blocks[0]);
}

void Evaluator::turn_with_states(const Statement& loop, Reg index, Reg limit, Reg step) {
  const auto states = [&] { return Values{values_.number(index), values_.number(limit), values_.number(step)}; };
  const RunningLoop running{&loop, states, frame().loop};
  const Changed<const RunningLoop*> innermost(frame().loop, &running);
  turn_of(loop, {values_.number(index)});
}

void Evaluator::while_loop(const Statement& loop) {
  repeat([&] {
    break_unless(values_.truth(evaluate(loop.values[0])));
    turn_of(loop, {});
  });
}

// The test sees the body's locals, so the body has no scope of its own.
void Evaluator::repeat_until(const Statement& loop) {
  repeat([&] {
    execute_in_scope(loop.blocks[0]);
    if (!flow_.is_live()) return;
    const Reg done = values_.truth(evaluate(loop.values[0]));
    break_unless(builder_.negation(done));
  });
}

// False, with nothing done, if the loop is not short and known.
bool Evaluator::unroll(const Statement& loop, Reg start, Reg limit, Reg step) {
  const std::optional<double> from = builder_.known(start);
  const std::optional<double> to = builder_.known(limit);
  const std::optional<double> by = builder_.known(step);
  if (!from || !to || !by) return false;
  const bool makes_progress = std::abs(*from) + std::abs(*by) != std::abs(*from);
  const double most_steps = manner_ == Manner::eager ? kEagerlyUnrolledSteps : kUnrolledSteps;
  if (*by == 0 || !makes_progress || !((*to - *from) / *by < most_steps)) return false;

  const auto within_limit = [&](double i) { return *by > 0 ? i <= *to : i >= *to; };
  for (double i = *from; within_limit(i); i += *by) {
    const Reg counter = builder_.convert(builder_.number(i), builder_.type(start));
    turn_with_states(loop, counter, limit, step);
  }
  return true;
}

void Evaluator::count(const Statement& loop, Reg start, Reg limit, Reg step) {
  // As the library's helper `start` leaves a step: -0 counts up, and NaN down.
  const Reg down = builder_.negation(builder_.arithmetic(Op::at_most, builder_.number(0), step));
  const Flow::Slot counter = flow_.new_slot();
  flow_.set(counter, values_.number(start));
  repeat([&] {
    const Reg i = flow_.get(counter)->alternatives[0].regs[0];
    const Reg above = builder_.arithmetic(Op::at_most, limit, i);
    const Reg below = builder_.arithmetic(Op::at_most, i, limit);
    break_unless(builder_.select(down, above, below));
    turn_with_states(loop, i, limit, step);
    if (flow_.is_live()) flow_.set(counter, values_.number(builder_.arithmetic(Op::add, i, step)));
  });
}

void Evaluator::numeric_for(const Statement& loop) {
  constexpr std::array kPartNames{"initial value", "limit", "step"};
  Values given;
  for (const Expression* value : loop.values) given.push_back(evaluate(value));
  const auto part = [&](size_t i) {
    return to_number(given[i],
                     [&](const Alternative&) { fail(fmt::format("'for' {} must be a number", kPartNames[i])); });
  };
  Reg start = part(0);
  const Reg limit = part(1);
  const Reg step = given.size() > 2 ? part(2) : builder_.number(1);

  if (!in_engine()) {
    // A model's loop never starts at -0.
    start = builder_.arithmetic(Op::add, start, builder_.number(0));
  } else if (builder_.type(limit) == Type::i64) {
    start = builder_.convert(start, Type::i64);
  }
  breakable([&] {
    if (!unroll(loop, start, limit, step)) count(loop, start, limit, step);
  });
}

Values Evaluator::iterator_of(const Alternative& sequence) {
  if (sequence.shape != Shape::sequence || sequence.pieces == nullptr) give_up("it waits inside this sort of loop");
  return call(sequence.pieces, {});
}

void Evaluator::iterate(const Statement& loop, const Values& iterator, Value saved_form) {
  const Flow::Slot control = flow_.new_slot();
  flow_.set(control, nth(iterator, 2));
  const auto states = [&] {
    const Values given = saved_form != nullptr ? call(saved_form, {flow_.get(control)})
                                               : Values{nth(iterator, 0), nth(iterator, 1), flow_.get(control)};
    return Values{nth(given, 0), nth(given, 1), nth(given, 2)};
  };
  const RunningLoop running{&loop, states, frame().loop};
  const Changed<const RunningLoop*> innermost(frame().loop, &running);
  const auto step = [&] {
    const Changed<const Statement*> iterating(frame().iterating, &loop);
    return call(iterator[0], {nth(iterator, 1), flow_.get(control)});
  };
  repeat([&] {
    const Values given = step();
    break_unless(builder_.negation(equal(first(given), values_.nil())));
    flow_.set(control, first(given));
    Values variables = given;
    if (is_mind_ && !given.empty()) variables[0] = values_.narrowed(first(given), "nil", false);
    turn_of(loop, variables);
  });
}

// A sequence is called with the loop's body, unless that pauses. Anything else is an iterator, as in Lua.
void Evaluator::generic_for(const Statement& loop) {
  const Values iterator = evaluate_list(loop.values);
  frame().line = loop.line;
  if (!in_engine()) poll();
  cases(first(iterator), [&](const Alternative& source) -> Values {
    if (source.shape != Shape::sequence) {
      iterate(loop, {values_.one(source), nth(iterator, 1), nth(iterator, 2)}, nullptr);
    } else if (is_mind_ && lessons_->pausing_loops.contains({&loop, frame().calls})) {
      const Values stepwise = iterator_of(source);
      iterate(loop, stepwise, stepwise.size() > 3 ? stepwise[3] : nullptr);
    } else {
      const Value body = values_.one({.shape = Shape::body, .object = int(bodies_.size())});
      bodies_.push_back({frame(), &loop});
      call_closure(*source.closure, {body});
    }
    return {};
  });
}

void Evaluator::execute_in_scope(const syntax::Block& block) {
  const Statement* open = nullptr;
  for (const Statement* statement : block) {
    if (!flow_.is_live()) break;
    if (lessons_ != nullptr && !in_engine()) {
      execute_or_cut(*statement, open);
    } else {
      execute_plainly(*statement);
    }
  }
}

void Evaluator::execute_plainly(const Statement& statement) {
  frame().line = statement.line;
  frame().statement = &statement;
  check_size();
  switch (statement.form) {
    case Does::local: bind(statement.locals, evaluate_list(statement.values)); break;
    case Does::local_function: local_function(statement); break;
    case Does::assign: assign(statement); break;
    case Does::call: call_statement(statement.values[0]); break;
    case Does::do_: execute(statement.blocks[0]); break;
    case Does::if_: if_chain(statement, 0); break;
    case Does::while_: breakable([&] { while_loop(statement); }); break;
    case Does::repeat: breakable([&] { repeat_until(statement); }); break;
    case Does::numeric_for: numeric_for(statement); break;
    case Does::generic_for: breakable([&] { generic_for(statement); }); break;
    case Does::return_: {
      const bool is_tail_call = statement.values.size() == 1 && statement.values[0]->is_call();
      Values results = is_tail_call ? evaluate_all(statement.values[0], true) : evaluate_list(statement.values);
      flow_.exit(frame().on_return, std::move(results));
      break;
    }
    case Does::break_: flow_.exit(frame().on_break); break;
    case Does::label: break;
    case Does::goto_: give_up("it uses goto");
  }
}

}  // namespace skein::lower
