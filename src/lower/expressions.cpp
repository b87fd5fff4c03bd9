#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "lower/evaluator.h"
#include "platform/assert.h"

namespace skein::lower {
namespace {

using Form = syntax::Expression::Form;
using HostType = HostValue::Type;
using syntax::Operator;

const char* metamethod_name(Operator op) {
  switch (op) {
    case Operator::add: return "__add";
    case Operator::subtract: return "__sub";
    case Operator::multiply: return "__mul";
    case Operator::divide: return "__div";
    case Operator::modulo: return "__mod";
    default: SKEIN_ASSERT(op == Operator::negate); return "__unm";
  }
}

// It may say yes of a string that Lua would not take, but never no of one that it would.
// LuaJIT also reads binary, such as "0b101", where strtod stops at the b.
bool may_be_numeral(const HostValue& option) {
  const char* start = option.text.c_str();
  char* end = nullptr;
  std::ignore = std::strtod(start, &end);
  if (end == start) return false;
  const auto next = static_cast<unsigned char>(*end);
  return next <= ' ' || next == 'b' || next == 'B';
}

// Whether LuaJIT's parser drops the left side of an `and` or an `or`, because it is a constant that lets the right by.
bool passes_to_right_side(const syntax::Expression& binary) {
  const Form left = binary.parts[0]->form;
  if (binary.op == Operator::and_) return left == Form::true_ || left == Form::number || left == Form::string;
  if (binary.op == Operator::or_) return left == Form::nil || left == Form::false_;
  return false;
}

// Whether a string that was built might equal it.
bool may_equal_vague(const Alternative& alternative) {
  return !alternative.is_nil_or_boolean() && alternative.shape != Shape::number && alternative.shape != Shape::record;
}

}  // namespace

void Evaluator::refuse_numeral(const Alternative& alternative) const {
  const bool may_choose_one =
      alternative.shape == Shape::choice && std::ranges::any_of(*alternative.options, may_be_numeral);
  const bool is_unknown = alternative.shape == Shape::text || alternative.shape == Shape::pooled;
  if (is_unknown || may_choose_one) give_up("it uses a string as a number");
}

// LuaJIT does not copy a local that is an operand, so it sees what a call further right assigns to it.
Value Evaluator::when_used(const Expression* operand, Value evaluated) {
  if (operand->form == Form::parentheses) return when_used(operand->parts[0], evaluated);
  if (operand->form == Form::binary && passes_to_right_side(*operand)) return when_used(operand->parts[1], evaluated);
  const bool is_own_variable =
      operand->form == Form::local && operand->local->reassigned && operand->local->owner == running_function();
  return is_own_variable ? variable(operand) : evaluated;
}

Reg Evaluator::to_number(Value value, const std::function<void(const Alternative&)>& complain) {
  const Values number = cases(value, [&](const Alternative& each) -> Values {
    refuse_numeral(each);
    if (each.shape != Shape::number) complain(each);
    return {values_.one(each)};
  });
  SKEIN_ASSERT(!number[0]->is_mixed());
  return number[0]->alternatives[0].regs[0];
}

Value Evaluator::library_upvalue(const syntax::Local& local) {
  const int function = frame().host_function;
  if (size_t(function) >= library_upvalues_.size()) library_upvalues_.resize(function + 1);
  Value& value = library_upvalues_[function][&local];
  if (value == nullptr || local.reassigned) value = values_.constant(host_.upvalue(function, local.name));
  return value;
}

Value Evaluator::variable(const Expression* expression) {
  if (expression->form == Form::global) {
    const Value globals = values_.constant(host_.environment(frame().host_function));
    return index(globals, values_.string(expression->text));
  }
  if (const Scope* binding = find(expression->local)) {
    if (binding->is_boxed) return heap_->get_boxed(binding->value);
    return binding->value != nullptr ? binding->value : flow_.get(binding->slot);
  }

  // It is an upvalue of the live closure. One that is never assigned again need not be watched, but it is a constant
  // of the code only if it is the same in every run: otherwise each value of a param would need its own kernel.
  const syntax::Local& local = *expression->local;
  if (in_engine()) return library_upvalue(local);
  const Reading reading =
      captures_.read(Captures::How::upvalue, frame().host_function, HostValue::of(local.name), local.reassigned);
  if (local.literal && !local.reassigned) return values_.constant(reading.value);
  return import(reading);
}

Value Evaluator::closure(const syntax::Function* function) {
  closures_.push_back({function, frame().scope, frame().host_function, flow_.loop_depth(), int(closures_.size())});
  return values_.one({.shape = Shape::closure, .closure = &closures_.back()});
}

void Evaluator::refuse_metamethod(const Alternative& alternative, const std::string& name) {
  if (alternative.shape != Shape::choice) return;
  for (const HostValue& option : *alternative.options) {
    if (option.type != HostType::table) continue;
    const HostValue meta = host_.metatable(option.object);
    if (!meta.is_nil() && !host_.field(meta.object, name).is_nil()) give_up("it uses the metamethod " + name);
  }
}

Value Evaluator::metamethod(const Alternative& alternative, const std::string& name) {
  refuse_metamethod(alternative, name);
  if (alternative.shape != Shape::record) return nullptr;
  const HostValue found = host_.field(alternative.object, name);
  return found.is_nil() ? nullptr : values_.constant(found);
}

Reg Evaluator::arithmetic(Operator op, Reg a, Reg b) {
  switch (op) {
    case Operator::add: return builder_.arithmetic(Op::add, a, b);
    case Operator::subtract: return builder_.arithmetic(Op::subtract, a, b);
    case Operator::multiply: return builder_.arithmetic(Op::multiply, a, b);
    case Operator::divide: return builder_.arithmetic(Op::divide, a, b);
    case Operator::negate: return builder_.unary(Op::negate, a);
    default: SKEIN_ASSERT(op == Operator::modulo);
  }
  // Lua's definition, which is also how LuaJIT computes it: a - floor(a / b) * b.
  const Reg times = builder_.unary(Op::floor, builder_.arithmetic(Op::divide, a, b));
  return builder_.arithmetic(Op::subtract, a, builder_.arithmetic(Op::multiply, times, b));
}

Value Evaluator::arithmetic(const Expression* expression, const Alternative& a, const Alternative& b) {
  if (a.shape == Shape::number && b.shape == Shape::number)
    return values_.number(arithmetic(expression->op, a.regs[0], b.regs[0]));
  for (const Alternative* side : {&a, &b}) {
    const Value method = metamethod(*side, metamethod_name(expression->op));
    if (method != nullptr) return first(call(method, {values_.one(a), values_.one(b)}));
  }
  refuse_numeral(a);
  refuse_numeral(b);
  if (a.shape != Shape::number) fail_to("perform arithmetic on", a, expression->parts.front());
  fail_to("perform arithmetic on", b, expression->parts.back());
}

Value Evaluator::arithmetic(const Expression* expression, Value a, Value b) {
  return first(cases(a, [&](const Alternative& left) {
    return cases(b, [&](const Alternative& right) { return Values{arithmetic(expression, left, right)}; });
  }));
}

// As in Lua, `__eq` is asked only if both have the same one.
Reg Evaluator::equal_records(const Alternative& a, const Alternative& b) {
  const HostValue method = host_.field(a.object, "__eq");
  const HostValue other_method = host_.field(b.object, "__eq");
  if (method.is_nil() && other_method.is_nil()) give_up("it compares arrays");
  if (method != other_method) return builder_.boolean(false);

  // Their registers mean something only where both are the alternatives that hold.
  const Flow::Code compare = [&] {
    const Values answer = call(values_.constant(method), {values_.one(a), values_.one(b)});
    return Values{values_.boolean(values_.truth(first(answer)))};
  };
  const Flow::Code unequal = [&] { return Values{values_.boolean(false)}; };
  return values_.truth(first(flow_.branch(builder_.both(a.when, b.when), compare, unequal)));
}

Reg Evaluator::equal_choices(const Alternative& a, const Alternative& b) {
  refuse_metamethod(a, "__eq");
  const std::optional<HostValue> known_a = values_.known(a);
  const std::optional<HostValue> known_b = values_.known(b);
  if (known_a && known_b) return builder_.boolean(*known_a == *known_b);

  if (known_a || known_b) {
    const HostValue& fixed = known_a ? *known_a : *known_b;
    const Alternative& open = known_a ? b : a;
    const auto matches = std::ranges::count(*open.options, fixed);
    if (matches == 0) return builder_.boolean(false);
    const int64_t place = std::ranges::find(*open.options, fixed) - open.options->begin();
    if (matches == 1) return builder_.arithmetic(Op::equal, open.regs[0], builder_.integer(place));
  }

  // Number every distinct option, and compare the numbers.
  std::map<HostValue, double> numbers;
  const auto number_of = [&](const Alternative& choice) {
    return values_.number_for_each(choice, [&](const HostValue& option) {
      return numbers.try_emplace(option, double(numbers.size())).first->second;
    });
  };
  const Reg left = number_of(a);
  const Reg right = number_of(b);
  return builder_.arithmetic(Op::equal, left, right);
}

Reg Evaluator::equal(const Alternative& a, const Alternative& b) {
  if ((a.is_vague() && may_equal_vague(b)) || (b.is_vague() && may_equal_vague(a)))
    give_up(a.shape == Shape::stale || b.shape == Shape::stale ? kKeepsFromLoop : kBuildsString);
  if (a.shape == Shape::choice && b.shape != Shape::choice) return equal(b, a);
  if (a.shape == Shape::pooled && b.shape == Shape::choice)
    return builder_.arithmetic(Op::equal, a.regs[0], values_.pool_number(b));
  if (heap_ && heap_->is_copy(a) && b.shape == Shape::choice && may_choose_plain_table(b))
    return equal(values_.one(a), copy_of(b));
  if (a.shape != b.shape) return builder_.boolean(false);
  switch (a.shape) {
    case Shape::pooled:
    case Shape::number: return builder_.arithmetic(Op::equal, a.regs[0], b.regs[0]);
    case Shape::boolean: return builder_.select(a.regs[0], b.regs[0], builder_.negation(b.regs[0]));
    case Shape::record: return equal_records(a, b);
    case Shape::choice: return equal_choices(a, b);
    case Shape::heap: return builder_.arithmetic(Op::equal, a.regs[0], b.regs[0]);
    default: return builder_.boolean(a.is_like(b));
  }
}

Reg Evaluator::equal(Value a, Value b) {
  Reg result = builder_.boolean(false);
  for (const Alternative& left : a->alternatives) {
    for (const Alternative& right : b->alternatives) {
      const Reg same = equal(left, right);
      if (builder_.is_false(same)) continue;
      const Reg both_hold = builder_.both(left.when, right.when);
      result = builder_.either(result, builder_.both(both_hold, same));
    }
  }
  return result;
}

Value Evaluator::order(Op op, Value a, Value b) {
  const auto compare = [&](const Alternative& left, const Alternative& right) {
    if (left.shape == Shape::number && right.shape == Shape::number)
      return values_.boolean(builder_.arithmetic(op, left.regs[0], right.regs[0]));
    const std::string left_type = type_name(left);
    const std::string right_type = type_name(right);
    if (left_type == "string" && right_type == "string") give_up("it puts strings in order");
    refuse_metamethod(left, "__lt");
    refuse_metamethod(left, "__le");
    if (left_type == right_type) fail(fmt::format("attempt to compare two {} values", left_type));
    fail(fmt::format("attempt to compare {} with {}", left_type, right_type));
  };
  return first(cases(a, [&](const Alternative& left) {
    return cases(b, [&](const Alternative& right) { return Values{compare(left, right)}; });
  }));
}

void Evaluator::add_piece(const Alternative& side, const Expression* named, std::vector<Alternative>& pieces) {
  refuse_metamethod(side, "__concat");
  if (side.shape != Shape::number && type_name(side) != "string") fail_to("concatenate", side, named);
  if (side.shape == Shape::text) {
    std::ranges::copy(side.pieces->alternatives, std::back_inserter(pieces));
  } else {
    pieces.push_back(side);
  }
}

// A kernel cannot make a string. It only remembers the pieces, in case they become the message of a fault.
Value Evaluator::concatenate(const Expression* expression, Value a, Value b) {
  const auto join = [&](const Alternative& left, const Alternative& right) {
    std::vector<Alternative> pieces;
    add_piece(left, expression->parts[0], pieces);
    add_piece(right, expression->parts[1], pieces);
    const HostValue start = values_.known(left).value_or(HostValue{});
    const HostValue end = values_.known(right).value_or(HostValue{});
    if (start.type == HostType::string && end.type == HostType::string) return values_.string(start.text + end.text);
    return values_.one({.shape = Shape::text, .pieces = values_.make(std::move(pieces))});
  };
  return first(cases(a, [&](const Alternative& left) {
    return cases(b, [&](const Alternative& right) { return Values{join(left, right)}; });
  }));
}

Value Evaluator::logical(const Expression* expression) {
  const bool is_or = expression->op == Operator::or_;
  const Value left = evaluate(expression->parts[0]);
  const Flow::Code go_on = [&] { return Values{evaluate(expression->parts[1])}; };
  const Flow::Code stay = [&] { return Values{values_.narrowed(left, is_or)}; };
  const Reg truth = values_.truth(left);
  return first(is_or ? flow_.branch(truth, stay, go_on) : flow_.branch(truth, go_on, stay));
}

Value Evaluator::binary(const Expression* expression) {
  const Operator op = expression->op;
  if (op == Operator::and_ || op == Operator::or_) return logical(expression);

  Value a = evaluate(expression->parts[0]);
  const Value b = evaluate(expression->parts[1]);
  // The operands of `..` are copied, and `^` is a call by the time that LuaJIT sees it.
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
    case Operator::power: return first(call_helper("power", {a, b}));
    default: return arithmetic(expression, a, b);
  }
}

Value Evaluator::unary(const Expression* expression) {
  const Value operand = evaluate(expression->parts[0]);
  if (expression->op == Operator::not_) return values_.boolean(builder_.negation(values_.truth(operand)));
  if (expression->op == Operator::negate)
    return first(cases(operand, [&](const Alternative& each) { return Values{arithmetic(expression, each, each)}; }));

  SKEIN_ASSERT(expression->op == Operator::length);
  if (!in_engine()) return first(call_helper("length", {operand}));
  return first(cases(operand, [&](const Alternative& each) { return Values{length(each, false)}; }));
}

Value Evaluator::evaluate(const Expression* expression) {
  const Value value = evaluate_plainly(expression);
  if (is_mind_ && !in_engine()) frame().operands[expression] = value;
  return value;
}

Value Evaluator::evaluate_plainly(const Expression* expression) {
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
    case Form::unary: return unary(expression);
    case Form::binary: return binary(expression);
    case Form::index: {
      const Value object = evaluate(expression->parts[0]);
      const Value key = evaluate(expression->parts[1]);
      frame().line = expression->line;
      return index(when_used(expression->parts[0], object), key, expression->parts[0]);
    }
    default: return first(evaluate_all(expression));
  }
}

Values Evaluator::evaluate_arguments(const Expression* call) {
  Values arguments = evaluate_list(std::span(call->parts).subspan(1));
  frame().line = call->line;
  return arguments;
}

Values Evaluator::evaluate_all(const Expression* expression, bool is_tail) {
  if (expression->form == Form::varargs) return frame().varargs;
  if (!expression->is_call()) return {evaluate(expression)};
  const Value head = evaluate(expression->parts[0]);
  const auto call_last = [&](Value callee, const Values& arguments, const Expression* named) {
    const Changed<bool> tail(frame().is_in_tail_call, is_tail);
    const Changed<const Expression*> making(frame().call, expression);
    return call(callee, arguments, named);
  };
  if (expression->form == Form::call) return call_last(head, evaluate_arguments(expression), expression->parts[0]);

  frame().line = expression->line;
  const Value method = index(head, values_.string(expression->text), expression->parts[0]);
  if (is_mind_ && !in_engine()) frame().methods[expression] = method;
  Values arguments = evaluate_arguments(expression);
  // An object that could be indexed is neither nil nor false.
  arguments.push_front(values_.narrowed(head, true));
  return call_last(method, arguments, expression);
}

// Only the last expression may give more than one value.
Values Evaluator::evaluate_list(std::span<const Expression* const> list) {
  if (list.empty()) return {};
  Values values;
  for (const Expression* expression : list.first(list.size() - 1)) values.push_back(evaluate(expression));
  std::ranges::copy(evaluate_all(list.back()), std::back_inserter(values));
  return values;
}

}  // namespace skein::lower
