#include <fmt/core.h>

#include <cmath>

#include "ir/evaluator.h"

namespace skein::ir {
namespace {

using Does = syntax::Statement::Form;
using Form = syntax::Expression::Form;

constexpr double kUnrolledTurns = 4, kEagerlyUnrolledTurns = 64;

}  // namespace

void Evaluator::bind(const syntax::Local* local, Value value) {
  Scope binding{local, value, -1, frame().scope};
  if (local->reassigned) {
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
  for (size_t i = 0; i < block.size() && flow_.is_live(); ++i) execute(*block[i]);
}

void Evaluator::assign(const Statement& statement) {
  std::vector<Values> places;
  for (const Expression* target : statement.targets) {
    places.emplace_back();
    for (const Expression* part : target->parts) places.back().push_back(evaluate(part));
  }
  const Values values = evaluate_list(statement.values);
  frame().line = statement.last_line;
  for (size_t i = 0; i < places.size(); ++i)
    if (!places[i].empty()) places[i][0] = when_used(statement.targets[i]->parts[0], places[i][0]);
  for (size_t i = statement.targets.size(); i-- > 0;) {
    const Expression* target = statement.targets[i];
    if (target->form == Form::index) {
      store(places[i][0], places[i][1], nth(values, i), target->parts[0]);
    } else if (const Scope* binding = target->form == Form::local ? find(target->local) : nullptr) {
      flow_.set(binding->slot, nth(values, i));
    } else {
      write_to_captured(
          fmt::format("the {} variable '{}'", target->form == Form::local ? "captured" : "global", target->text));
    }
  }
}

void Evaluator::assume(const Expression* test, bool truth) {
  if (test->form == Form::unary && test->op == Operator::not_) return assume(test->parts[0], !truth);
  if (test->form == Form::binary && test->op == (truth ? Operator::and_ : Operator::or_))
    return assume(test->parts[0], truth), assume(test->parts[1], truth);
  const auto mixed = [&](const Expression* name) {
    const Scope* binding = name->form == Form::local ? find(name->local) : nullptr;
    const Value value = binding != nullptr ? binding->value : nullptr;
    return value != nullptr && value->alternatives.size() > 1 ? value : nullptr;
  };
  if (const Value value = mixed(test)) return bind(test->local, values_.narrowed(value, truth));
  if (test->form != Form::binary || (test->op != Operator::equal && test->op != Operator::unequal)) return;
  const bool equal = truth == (test->op == Operator::equal);
  const Expression *left = test->parts[0], *right = test->parts[1];
  if (const Value value = right->form == Form::nil ? mixed(left) : nullptr)
    return bind(left->local, values_.narrowed(value, "nil", equal));
  // In the library, `type` is sure to be Lua's.
  if (!in_engine() || right->form != Form::string || left->form != Form::call || left->parts[0]->text != "type") return;
  if (const Value value = mixed(left->parts[1]))
    bind(left->parts[1]->local, values_.narrowed(value, right->text, equal));
}

void Evaluator::if_chain(const Statement& statement, size_t arm) {
  if (arm >= statement.values.size()) {
    if (arm < statement.blocks.size()) execute(statement.blocks[arm]);
    return;
  }
  const Expression* test = statement.values[arm];
  const bool rare = in_engine() && test->form == Form::call && test->parts[0]->text == "rarely";
  const Scope* const outer = frame().scope;
  bool came_back = false;
  const Flow::Code then = [&] {
    const Scoped scoped(frame());
    assume(test, true);
    execute(statement.blocks[arm]);
    came_back = flow_.is_live();
    return Values{};
  };
  const Flow::Code otherwise = [&] { return assume(test, false), if_chain(statement, arm + 1), Values{}; };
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

void Evaluator::repeat(const std::function<void()>& turn) {
  const int line = frame().line;
  const auto code = [&] {
    const Scoped scoped(frame());
    frame().line = line;
    if (!in_engine()) poll();
    turn();
  };
  if (flow_.cuts_loop_short()) {
    code();
    if (flow_.is_live()) flow_.exit(frame().on_break);
    return;
  }
  const bool settled = flow_.loop(code);
  frame().line = line;
  if (!settled) give_up("this loop keeps a table that it made, or one that grows, from turn to turn");
}

void Evaluator::break_unless(Reg condition) {
  flow_.branch(
      builder_.negation(condition), [&] { return flow_.exit(frame().on_break), Values{}; }, [] { return Values{}; });
}

void Evaluator::turn_of(const Statement& loop, const Values& variables) {
  if (!flow_.is_live()) return;
  const Scoped scoped(frame());
  bind(loop.locals, variables);
  execute(loop.blocks[0]);
}

void Evaluator::numeric_for(const Statement& loop, Reg start, Reg limit, Reg step) {
  const std::optional<double> from = builder_.known(start), to = builder_.known(limit), by = builder_.known(step);
  if (from && to && by && *by != 0 && (*to - *from) / *by < (eager_ ? kEagerlyUnrolledTurns : kUnrolledTurns) &&
      std::abs(*from) + std::abs(*by) != std::abs(*from)) {
    for (double i = *from; *by > 0 ? i <= *to : i >= *to; i += *by)
      turn_of(loop, {values_.number(builder_.convert(builder_.number(i), builder_.type(start)))});
    return;
  }
  // As environment.lua's `start` leaves it: -0 counts up, and NaN down.
  const Reg down = builder_.negation(builder_.arithmetic(Op::at_most, builder_.number(0), step));
  const Flow::Slot counter = flow_.new_slot();
  flow_.set(counter, values_.number(start));
  repeat([&] {
    const Reg i = flow_.get(counter)->alternatives[0].regs[0];
    const Reg above = builder_.arithmetic(Op::at_most, limit, i), below = builder_.arithmetic(Op::at_most, i, limit);
    break_unless(builder_.select(down, above, below));
    turn_of(loop, {values_.number(i)});
    if (flow_.is_live()) flow_.set(counter, values_.number(builder_.arithmetic(Op::add, i, step)));
  });
}

void Evaluator::generic_for(const Statement& loop) {
  const Values iterator = evaluate_list(loop.values);
  frame().line = loop.line;
  if (!in_engine()) poll();
  cases(first(iterator), [&](const Alternative& source) -> Values {
    if (source.shape == Shape::sequence) {
      bodies_.push_back({frame(), &loop});
      call_closure(*source.closure, {values_.one({Shape::body, {}, int(bodies_.size()) - 1})});
      return {};
    }
    const Flow::Slot control = flow_.new_slot();
    flow_.set(control, nth(iterator, 2));
    repeat([&] {
      const Values given = call(values_.one(source), {nth(iterator, 1), flow_.get(control)});
      break_unless(builder_.negation(equal(first(given), values_.nil())));
      flow_.set(control, first(given));
      turn_of(loop, given);
    });
    return {};
  });
}

void Evaluator::execute(const Statement& statement) {
  frame().line = statement.line;
  check_size();
  switch (statement.form) {
    case Does::local: return bind(statement.locals, evaluate_list(statement.values));
    case Does::local_function: {
      // It is in its own scope.
      bind(statement.locals[0], values_.nil());
      Scope& binding = scopes_.back();
      const Value function = evaluate(statement.values[0]);
      if (binding.value != nullptr)
        binding.value = function;
      else
        flow_.set(binding.slot, function);
      return;
    }
    case Does::assign: return assign(statement);
    case Does::call: evaluate_all(statement.values[0]); return;
    case Does::do_: return execute(statement.blocks[0]);
    case Does::if_: return if_chain(statement, 0);
    case Does::while_:
      return breakable([&] {
        repeat([&] {
          break_unless(values_.truth(evaluate(statement.values[0])));
          turn_of(statement, {});
        });
      });
    case Does::repeat:
      return breakable([&] {
        repeat([&] {
          for (const Statement* inner : statement.blocks[0])
            if (flow_.is_live()) execute(*inner);
          if (flow_.is_live()) break_unless(builder_.negation(values_.truth(evaluate(statement.values[0]))));
        });
      });
    case Does::numeric_for: {
      Values given;
      for (const Expression* value : statement.values) given.push_back(evaluate(value));
      std::array bounds{0, 0, builder_.number(1)};
      for (size_t i = 0; i < given.size(); ++i) {
        const char* part = std::array{"initial value", "limit", "step"}[i];
        bounds[i] =
            to_number(given[i], [&](const Alternative&) { fail(fmt::format("'for' {} must be a number", part)); });
      }
      if (!in_engine())
        bounds[0] = builder_.arithmetic(Op::add, bounds[0], builder_.number(0));
      else if (builder_.type(bounds[1]) == Type::i64)
        bounds[0] = builder_.convert(bounds[0], Type::i64);
      return breakable([&] { numeric_for(statement, bounds[0], bounds[1], bounds[2]); });
    }
    case Does::generic_for: return breakable([&] { generic_for(statement); });
    case Does::return_: {
      Values results = evaluate_list(statement.values);
      return flow_.exit(frame().on_return, std::move(results));
    }
    case Does::break_: return flow_.exit(frame().on_break);
    case Does::label: return;
    case Does::goto_: give_up("it uses goto");
  }
}

}  // namespace skein::ir
