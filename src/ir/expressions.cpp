#include <fmt/core.h>

#include <algorithm>

#include "ir/evaluator.h"

namespace skein::ir {
namespace {

using Form = syntax::Expression::Form;
using HostType = HostValue::Type;
using syntax::Operator;

const char* metamethod_name(Operator op) {
  return op == Operator::negate ? "__unm" : std::array{"__add", "__sub", "__mul", "__div", "__mod"}.at(size_t(op));
}

bool may_be_numeral(const HostValue& option) {
  const char* start = option.text.c_str();
  char* end = nullptr;
  std::ignore = std::strtod(start, &end);
  return end != start && (*end <= ' ' || *end == 'b' || *end == 'B');
}

}  // namespace

void Evaluator::refuse_numeral(const Alternative& alternative) const {
  if (alternative.shape == Shape::text ||
      (alternative.options != nullptr && std::ranges::any_of(*alternative.options, may_be_numeral)))
    give_up("it uses a string as a number");
}

// LuaJIT does not copy a local that is an operand, so it sees what a call further right assigns to it.
Value Evaluator::when_used(const Expression* operand, Value evaluated) {
  if (operand->form == Form::parentheses) return when_used(operand->parts[0], evaluated);
  if (operand->form == Form::binary) {
    const Form left = operand->parts[0]->form;
    const bool passes = operand->op == Operator::and_
                            ? left == Form::true_ || left == Form::number || left == Form::string
                            : operand->op == Operator::or_ && (left == Form::nil || left == Form::false_);
    return passes ? when_used(operand->parts[1], evaluated) : evaluated;
  }
  const bool in_register =
      operand->form == Form::local && operand->local->reassigned && operand->local->owner == frame().function;
  return in_register ? variable(operand) : evaluated;
}

Reg Evaluator::to_number(Value value, const std::function<void(const Alternative&)>& complain) {
  const Values number = cases(value, [&](const Alternative& each) -> Values {
    refuse_numeral(each);
    if (each.shape != Shape::number) complain(each);
    return {values_.one(each)};
  });
  return number[0]->alternatives[0].regs[0];
}

Value Evaluator::variable(const Expression* expression) {
  const HostValue name = HostValue::of(expression->text);
  if (expression->form == Form::global)
    return index(values_.constant(host_.environment(frame().host_function)), values_.constant(name));
  if (const Scope* binding = find(expression->local))
    return binding->value != nullptr ? binding->value : flow_.get(binding->slot);
  const syntax::Local& local = *expression->local;
  const Reading reading =
      captures_.read(Captures::How::upvalue, frame().host_function, name, local.reassigned && !in_engine());
  if (in_engine() || (local.literal && !local.reassigned)) return values_.constant(reading.value);
  return import(reading);
}

Value Evaluator::closure(const syntax::Function* function) {
  closures_.push_back({function, frame().scope, frame().host_function, flow_.loop_depth()});
  return values_.one({.shape = Shape::closure, .closure = &closures_.back()});
}

Value Evaluator::metamethod(const Alternative& alternative, const std::string& name) {
  if (alternative.shape == Shape::record) {
    const HostValue found = host_.raw_get(alternative.object, HostValue::of(name));
    return found.is_nil() ? nullptr : values_.constant(found);
  }
  for (size_t i = 0; alternative.options != nullptr && i < alternative.options->size(); ++i) {
    const HostValue& option = (*alternative.options)[i];
    const HostValue meta = option.type == HostType::table ? host_.metatable(option.object) : HostValue{};
    if (!meta.is_nil() && !host_.raw_get(meta.object, HostValue::of(name)).is_nil())
      give_up("it uses the metamethod " + name);
  }
  return nullptr;
}

Value Evaluator::arithmetic(const Expression* expression, Value a, Value b) {
  const Operator op = expression->op;
  const auto compute = [&](const Alternative& x, const Alternative& y) -> Values {
    if (x.shape != Shape::number || y.shape != Shape::number) {
      for (const Alternative* side : {&x, &y})
        if (const Value method = metamethod(*side, metamethod_name(op)))
          return {first(call(method, {values_.one(x), values_.one(y)}))};
      refuse_numeral(x);
      refuse_numeral(y);
      const bool left = x.shape != Shape::number;
      fail_to("perform arithmetic on", left ? x : y, left ? expression->parts.front() : expression->parts.back());
    }
    const Reg m = x.regs[0], n = y.regs[0];
    if (op == Operator::negate) return {values_.number(builder_.unary(Op::negate, m))};
    if (op != Operator::modulo)
      return {values_.number(
          builder_.arithmetic(std::array{Op::add, Op::subtract, Op::multiply, Op::divide}[size_t(op)], m, n))};
    const Reg times = builder_.unary(Op::floor, builder_.arithmetic(Op::divide, m, n));
    return {values_.number(builder_.arithmetic(Op::subtract, m, builder_.arithmetic(Op::multiply, times, n)))};
  };
  return first(cases(a, [&](const Alternative& x) {
    return op == Operator::negate ? compute(x, x) : cases(b, [&](const Alternative& y) { return compute(x, y); });
  }));
}

Reg Evaluator::equal(const Alternative& a, const Alternative& b) {
  for (const auto& [one, other] : {std::pair{&a, &b}, {&b, &a}})
    if (one->shape >= Shape::text && other->shape > Shape::record) give_up("it builds a string");
  if (a.shape != b.shape) return builder_.boolean(false);
  if (a.shape == Shape::number) return builder_.arithmetic(Op::equal, a.regs[0], b.regs[0]);
  if (a.shape == Shape::boolean) return builder_.select(a.regs[0], b.regs[0], builder_.negation(b.regs[0]));
  if (a.shape == Shape::record) {
    const HostValue name = HostValue::of("__eq"), method = host_.raw_get(a.object, name);
    if (method.is_nil() && host_.raw_get(b.object, name).is_nil()) give_up("it compares arrays");
    if (method.is_nil() || method != host_.raw_get(b.object, name)) return builder_.boolean(false);
    const auto compare = [&] {
      return Values{
          values_.boolean(values_.truth(first(call(values_.constant(method), {values_.one(a), values_.one(b)}))))};
    };
    return values_.truth(
        first(flow_.branch(builder_.both(a.when, b.when), compare, [&] { return Values{values_.boolean(false)}; })));
  }
  if (a.shape != Shape::choice) return builder_.boolean(a.is_like(b));

  metamethod(a, "__eq");
  const std::optional<HostValue> x = values_.known(a), y = values_.known(b);
  if (x && y) return builder_.boolean(*x == *y);
  const HostValue* fixed = x ? &*x : y ? &*y : nullptr;
  const Alternative& open = x ? b : a;
  if (fixed != nullptr && std::ranges::count(*open.options, *fixed) == 0) return builder_.boolean(false);
  if (fixed != nullptr && std::ranges::count(*open.options, *fixed) == 1)
    return builder_.arithmetic(Op::equal, open.regs[0],
                               builder_.integer(std::ranges::find(*open.options, *fixed) - open.options->begin()));
  // Number every distinct option, and compare the numbers.
  std::map<HostValue, double> numbers;
  std::array<Reg, 2> codes{};
  for (const int side : {0, 1}) {
    const Alternative& choice = side == 0 ? a : b;
    std::vector<Reading> readings;
    std::vector<bool> possible;
    for (const HostValue& option : *choice.options) {
      readings.push_back({HostValue::of(numbers.try_emplace(option, double(numbers.size())).first->second)});
      possible.push_back(!option.is_nil());
    }
    codes[side] = values_.pick(choice.regs[0], readings, possible)->alternatives[0].regs[0];
  }
  return builder_.arithmetic(Op::equal, codes[0], codes[1]);
}

Reg Evaluator::equal(Value a, Value b) {
  Reg result = builder_.boolean(false);
  for (const Alternative& x : a->alternatives) {
    for (const Alternative& y : b->alternatives) {
      if (const Reg same = equal(x, y); builder_.known(same) != 0)
        result = builder_.either(result, builder_.both(builder_.both(x.when, y.when), same));
    }
  }
  return result;
}

Value Evaluator::order(Op op, Value a, Value b) {
  return first(cases(a, [&](const Alternative& x) {
    return cases(b, [&](const Alternative& y) -> Values {
      if (x.shape == Shape::number && y.shape == Shape::number)
        return {values_.boolean(builder_.arithmetic(op, x.regs[0], y.regs[0]))};
      const std::string left = type_name(x), right = type_name(y);
      if (left == "string" && right == "string") give_up("it puts strings in order");
      for (const char* name : {"__lt", "__le"}) metamethod(x, name);
      fail(left == right ? fmt::format("attempt to compare two {} values", left)
                         : fmt::format("attempt to compare {} with {}", left, right));
    });
  }));
}

Value Evaluator::concatenate(const Expression* expression, Value a, Value b) {
  return first(cases(a, [&](const Alternative& x) {
    return cases(b, [&](const Alternative& y) -> Values {
      std::vector<Alternative> pieces;
      for (const Alternative* side : {&x, &y}) {
        metamethod(*side, "__concat");
        if (side->shape != Shape::number && type_name(*side) != "string")
          fail_to("concatenate", *side, expression->parts[side == &x ? 0 : 1]);
        if (side->shape == Shape::text)
          std::ranges::copy(side->pieces->alternatives, std::back_inserter(pieces));
        else
          pieces.push_back(*side);
      }
      const std::optional<HostValue> left = values_.known(x), right = values_.known(y);
      if (left && right && left->type == HostType::string && right->type == HostType::string)
        return {values_.string(left->text + right->text)};
      return {values_.one({.shape = Shape::text, .pieces = values_.make(std::move(pieces))})};
    });
  }));
}

Value Evaluator::binary(const Expression* expression) {
  const Operator op = expression->op;
  Value a = evaluate(expression->parts[0]);
  if (op == Operator::and_ || op == Operator::or_) {
    const Flow::Code go_on = [&] { return Values{evaluate(expression->parts[1])}; };
    const Flow::Code stay = [&] { return Values{values_.narrowed(a, op == Operator::or_)}; };
    const Reg truth = values_.truth(a);
    return first(op == Operator::and_ ? flow_.branch(truth, go_on, stay) : flow_.branch(truth, stay, go_on));
  }
  const Value b = evaluate(expression->parts[1]);
  if (op != Operator::concat && op != Operator::power) a = when_used(expression->parts[0], a);
  frame().line = expression->line;
  switch (op) {
    case Operator::equal: return values_.boolean(equal(a, b));
    case Operator::unequal: return values_.boolean(builder_.negation(equal(a, b)));
    case Operator::less: return order(Op::less, a, b);
    case Operator::at_most: return order(Op::at_most, a, b);
    case Operator::greater: return order(Op::less, b, a);
    case Operator::at_least: return order(Op::at_most, b, a);
    case Operator::concat: return concatenate(expression, a, b);
    case Operator::power: return first(call(values_.constant(host_.helper("power")), {a, b}));
    default: return arithmetic(expression, a, b);
  }
}

Value Evaluator::evaluate(const Expression* expression) {
  check_size();
  switch (expression->form) {
    case Form::nil: return values_.nil();
    case Form::true_: return values_.boolean(true);
    case Form::false_: return values_.boolean(false);
    case Form::number: return values_.number(builder_.number(expression->number));
    case Form::string: return values_.string(expression->text);
    case Form::function: return closure(expression->function);
    case Form::local:
    case Form::global: return variable(expression);
    case Form::table: return construct(expression);
    case Form::parentheses: return evaluate(expression->parts[0]);
    case Form::binary: return binary(expression);
    case Form::index: {
      const Value object = evaluate(expression->parts[0]), key = evaluate(expression->parts[1]);
      frame().line = expression->line;
      return index(when_used(expression->parts[0], object), key, expression->parts[0]);
    }
    case Form::unary: {
      const Value operand = evaluate(expression->parts[0]);
      if (expression->op == Operator::not_) return values_.boolean(builder_.negation(values_.truth(operand)));
      if (expression->op == Operator::negate) return arithmetic(expression, operand, operand);
      if (!in_engine()) return first(call(values_.constant(host_.helper("length")), {operand}));
      return first(cases(operand, [&](const Alternative& each) { return Values{length(each, false)}; }));
    }
    default: return first(evaluate_all(expression));
  }
}

Values Evaluator::evaluate_all(const Expression* expression) {
  if (expression->form == Form::varargs) return frame().varargs;
  if (!expression->is_call()) return {evaluate(expression)};
  const Value head = evaluate(expression->parts[0]);
  const auto rest = [&] {
    Values arguments = evaluate_list(std::span(expression->parts).subspan(1));
    frame().line = expression->line;
    return arguments;
  };
  if (expression->form == Form::call) return call(head, rest(), expression->parts[0]);
  frame().line = expression->line;
  const Value method = index(head, values_.string(expression->text), expression->parts[0]);
  Values arguments = rest();
  arguments.insert(arguments.begin(), values_.narrowed(head, true));
  return call(method, arguments, expression);
}

Values Evaluator::evaluate_list(std::span<const Expression* const> list) {
  Values values;
  for (size_t i = 0; i + 1 < list.size(); ++i) values.push_back(evaluate(list[i]));
  if (!list.empty()) std::ranges::copy(evaluate_all(list.back()), std::back_inserter(values));
  return values;
}

}  // namespace skein::ir
