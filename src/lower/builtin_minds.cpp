// Built-ins that only a mind's code reaches.
#include "lower/builtin_call.h"
#include "minds/store.h"

namespace skein::lower::compile {
namespace {

using Sort = minds::Argument::Sort;

Values argument(Call& call, Reg sort, Reg first, Reg second) {
  const auto number = [&](Reg reg) { return call.values.number(call.builder.convert(reg, Type::f64)); };
  return {number(sort), number(first), number(second)};
}

Values constant_argument(Call& call, const Alternative& choice) {
  Host& host = call.evaluator.host();
  const auto is_text = [](const HostValue& option) { return option.type == HostValue::Type::string; };
  const Reg sort = call.values.number_for_each(
      choice, [&](const HostValue& option) { return double(is_text(option) ? Sort::text : Sort::constant); });
  const Reg number = call.values.input_for_each(choice, [&](const HostValue& option) {
    return is_text(option) ? host.pool_number(option.text) : host.constant_number(option);
  });
  return argument(call, sort, number, call.builder.number(0));
}

// The order's name says which handler must be able to take it.
Values kept_argument(Call& call, const Alternative& table) {
  Evaluator& evaluator = call.evaluator;
  evaluator.heap().keep(table);
  const Evaluator::Case with_name = [&](const Alternative& name) {
    const int handler = evaluator.handler_for({call.constant(1), evaluator.constant(name), table.object});
    const Reg sort = call.builder.number(double(Sort::kept));
    return argument(call, sort, table.regs[0], call.builder.number(point_of_start(handler)));
  };
  return evaluator.cases(call.value(2), with_name, Evaluator::Choices::split);
}

}  // namespace

Values recall(Call& call) {
  const Reg word = call.builder.convert(call.number(0), Type::i64);
  return call.give(call.builder.emit(Op::recall, Type::f64, {word}));
}

Values note(Call& call) {
  const Reg word = call.builder.convert(call.number(0), Type::i64);
  call.builder.append({.op = Op::note, .args = {word, call.builder.convert(call.number(1), Type::f64)}});
  return {};
}

Values keep_in_turn(Call& call) {
  call.evaluator.keep_in_turn(call.constant(0), int(call.constant(1).numbers[0]));
  return {};
}

Values keep_none_in_turn(Call& call) {
  call.evaluator.keep_none_in_turn();
  return {};
}

Values pause(Call& call) {
  call.evaluator.pause(call.constant(0).text);
  return {};
}

Values later(Call& call) {
  call.evaluator.defer(call.value(0), call.value(1));
  return {};
}

Values as_argument(Call& call) {
  Evaluator& evaluator = call.evaluator;
  return evaluator.cases(call.value(0), [&](const Alternative& each) {
    if (each.shape == Shape::table) evaluator.move_to_heap(each, "it gives a table with an order");
    if (each.shape == Shape::heap) return kept_argument(call, each);
    if (each.shape == Shape::choice) return constant_argument(call, each);
    if (each.shape == Shape::text) evaluator.give_up(kBuildsString);
    if (each.shape == Shape::stale) evaluator.give_up(kKeepsFromLoop);
    if (each.closure != nullptr) evaluator.give_up("it gives a function that it made with an order");
    const Reg zero = call.builder.number(0);
    if (each.shape != Shape::pooled) return argument(call, zero, zero, zero);  // The library has taken the rest.
    evaluator.heap().keep(each);
    return argument(call, call.builder.number(double(Sort::text)), each.regs[0], zero);
  });
}

Values set_metatable(Call& call) {
  return call.evaluator.cases(call.value(0), [&](const Alternative& table) {
    call.evaluator.set_metatable(table, call.value(1));
    return Values{call.values.one(table)};
  });
}

Values iterator_of(Call& call) {
  return call.evaluator.cases(call.value(0), [&](const Alternative& loop) { return call.evaluator.iterator_of(loop); });
}

}  // namespace skein::lower::compile
