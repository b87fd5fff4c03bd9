// Built-ins that look into values, records and tables.
#include <algorithm>

#include "lower/builtin_call.h"

namespace skein::lower::compile {
namespace {

using Choices = Evaluator::Choices;
using HostType = HostValue::Type;

bool chooses_among_types(const Alternative& alternative) {
  if (alternative.shape != Shape::choice) return false;
  const Options& options = *alternative.options;
  const HostType first = std::ranges::find_if_not(options, &HostValue::is_nil)->type;
  return std::ranges::any_of(options, [&](const HostValue& each) { return !each.is_nil() && each.type != first; });
}

// How many arguments follow the first.
Reg count_after_first(Call& call) {
  ir::Builder& builder = call.builder;
  const Reg one = builder.number(1);
  const Reg zero = builder.number(0);
  Reg count = zero;
  for (const Value argument : std::span(call.arguments).subspan(1)) {
    const Reg amount = argument->may_be_absent() ? builder.select(argument->is_given, one, zero) : one;
    count = builder.arithmetic(Op::add, count, amount);
  }
  return count;
}

}  // namespace

Values type(Call& call) {
  call.need_an_argument();
  const Value value = call.value(0);
  const Choices choices =
      std::ranges::any_of(value->alternatives, chooses_among_types) ? Choices::split : Choices::whole;
  const auto name = [&](const Alternative& each) { return Values{call.values.string(call.evaluator.type_name(each))}; };
  return call.evaluator.cases(value, name, choices);
}

Values tonumber(Call& call) {
  if (call.arguments.size() != 1) call.evaluator.give_up("it calls tonumber");
  call.need_an_argument();
  return call.evaluator.cases(call.value(0), [&](const Alternative& each) {
    call.evaluator.refuse_numeral(each);
    return Values{each.shape == Shape::number ? call.values.one(each) : call.values.nil()};
  });
}

Values select(Call& call) {
  const HostValue which = call.constant(0);
  const auto count = double(call.arguments.size());
  if (which == HostValue::of("#")) return call.give(count_after_first(call));
  if (which.type != HostType::number || !(which.numbers[0] >= 1))
    call.evaluator.give_up("it calls select from the end");
  const auto first = ptrdiff_t(std::min(which.numbers[0], count));
  return {call.arguments.begin() + first, call.arguments.end()};
}

Values record(Call& call) {
  Parts parts;
  for (size_t i = 1; i < call.arguments.size(); ++i) parts.push_back(call.number(i));
  return call.for_each_table(0, [&](int meta) { return Values{call.values.one({Shape::record, parts, meta})}; });
}

Values meta_of(Call& call) {
  return call.evaluator.cases(call.value(0), [&](const Alternative& each) {
    if (each.shape != Shape::record) return Values{call.values.nil()};
    return Values{call.values.constant({HostType::table, each.object})};
  });
}

Values captured(Call& call) { return {call.evaluator.index(call.value(0), call.value(1), nullptr, true)}; }

Values string_of(Call& call) {
  return {call.values.one({Shape::pooled, {call.builder.convert(call.number(0), Type::i64)}})};
}

// The library has already refused what is no string.
Values string_number(Call& call) {
  return call.evaluator.cases(call.value(0), [&](const Alternative& each) {
    if (each.shape == Shape::pooled) return call.give(each.regs[0]);
    if (each.shape == Shape::choice) return call.give(call.values.pool_number(each));
    if (each.shape == Shape::text) call.evaluator.give_up(kBuildsString);
    return call.give(call.builder.integer(0));
  });
}

Values pick(Call& call) {
  Host& host = call.evaluator.host();
  const int list = call.constant(0).object;
  const int count = host.length(list);
  std::vector<Captures::Reading> items;
  for (int position = 1; position <= count; ++position) items.push_back({host.raw_get(list, HostValue::of(position))});
  const Reg index = call.builder.convert(call.number(1), Type::i64);
  return {call.values.pick(index, items, std::vector(items.size(), true))};
}

Values each(Call& call) {
  const size_t most = call.arguments.size() > 2 ? size_t(call.constant(2).numbers[0]) : SIZE_MAX;
  const auto visit_all = [&](const Alternative& table) {
    call.evaluator.each(table, call.value(1), most);
    return Values{};
  };
  return call.evaluator.cases(call.value(0), visit_all, Choices::split);
}

Values extent(Call& call) {
  const auto at_most = [&](const Alternative& table) { return Values{call.evaluator.length(table, true)}; };
  return call.evaluator.cases(call.value(0), at_most);
}

Values must_end_at(Call& call) {
  Evaluator& evaluator = call.evaluator;
  return evaluator.cases(call.value(0), [&](const Alternative& table) {
    if (table.shape != Shape::table) return Values{};
    const Reg same_extent = evaluator.equal(evaluator.length(table, true), call.value(1));
    if (call.builder.is_false(same_extent))
      evaluator.move_to_heap(table, "it adds to a local table while it loops over it");
    return Values{};
  });
}

Values give_away(Call& call) {
  return call.evaluator.cases(call.value(0), [&](const Alternative& each) {
    if (each.shape == Shape::heap) call.evaluator.give_up("it gives a list or a map as an order's argument");
    const bool is_local = each.shape == Shape::table;
    if (is_local) call.evaluator.give_away(each);
    return Values{call.values.boolean(is_local)};
  });
}

}  // namespace skein::lower::compile
