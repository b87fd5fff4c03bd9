// Built-ins for the tables that a kernel keeps in memory. values/compiled_tables.lua does the rest.
#include <fmt/core.h>

#include <algorithm>

#include "lower/builtin_call.h"

namespace skein::lower::compile {
namespace {

// Runs `code` for each table that the first argument may be, once that is in memory.
Values with_heap_table(Call& call, const std::string& otherwise, const Evaluator::Case& code) {
  Evaluator& evaluator = call.evaluator;
  return evaluator.cases(call.value(0), [&](const Alternative& table) {
    if (table.shape == Shape::table) evaluator.move_to_heap(table, otherwise);
    if (table.shape == Shape::heap) return code(table);
    if (evaluator.is_copied(table)) return evaluator.cases(evaluator.copy_of(table), code);
    if (!table.is_nil_or_boolean() && table.shape != Shape::number) evaluator.give_up(otherwise);
    call.refuse_argument(0, "table", table);
  });
}

// Calls the library's form of a function of `table`, with the list and whatever `rest` gives.
Values change_list(Call& call, const std::string& name, const std::function<Values()>& rest) {
  const std::string not_its_own = fmt::format("it calls table.{} on a table that it did not make", name);
  if (std::ranges::count(call.value(0)->alternatives, Shape::record, &Alternative::shape) > 0) {
    Values arguments = rest();
    arguments.push_front(call.value(0));
    return call.evaluator.call_helper(name + "_field", arguments);
  }
  return with_heap_table(call, not_its_own, [&](const Alternative& list) {
    if (call.evaluator.heap().is_copy(list)) call.evaluator.give_up(not_its_own);
    Values arguments = rest();
    arguments.push_front(call.values.one(list));
    return call.evaluator.call_helper(name, arguments);
  });
}

}  // namespace

Values in_memory(Call& call) {
  const auto is_there = [&](const Alternative& each) {
    return each.shape == Shape::heap || call.evaluator.is_copied(each);
  };
  return {call.values.boolean(std::ranges::any_of(call.value(0)->alternatives, is_there))};
}

Values list_keys(Call& call) {
  const auto list = [&](const Alternative& table) { return call.evaluator.heap().list_keys(table); };
  return with_heap_table(call, "it loops with pairs over a table that it may not have made", list);
}

Values listed_key(Call& call) {
  return with_heap_table(call, "", [&](const Alternative& table) {
    const Reg list = call.number(1);
    return Values{call.evaluator.heap().listed_key(table, list, call.number(2))};
  });
}

// A last argument that may be absent would change what the others mean.
Values insert(Call& call) {
  return change_list(call, "insert", [&] {
    const size_t count = call.arguments.size();
    if (count > 2 && std::ranges::any_of(std::span(call.arguments).subspan(2), &Variant::may_be_absent))
      call.must_know_argument_count();
    const Reg has_value = count == 2 ? call.arguments[1]->is_given : ir::kNoReg;
    const auto refuse = [&] { call.evaluator.fail("wrong number of arguments to 'insert'"); };
    if (count != 2 && count != 3) refuse();
    if (has_value != ir::kNoReg) call.evaluator.flow().only_if(call.builder.negation(has_value), refuse);
    if (count == 2) return Values{call.value(1)};
    return Values{call.value(2), call.values.number(call.number(1))};
  });
}

Values remove(Call& call) {
  if (call.arguments.empty()) call.evaluator.fail("bad argument #1 to 'remove' (table expected, got nil)");
  return change_list(call, "remove", [&] {
    const Flow::Code last = [] { return Values{}; };
    const Flow::Code given = [&] { return call.give(call.number(1)); };
    return call.evaluator.flow().branch(call.evaluator.equal(call.value(1), call.values.nil()), last, given);
  });
}

Values sort(Call& call) {
  return change_list(call, "sort", [&] {
    return call.evaluator.cases(call.value(1), [&](const Alternative& less) {
      const bool is_fit = less.shape == Shape::nil || call.evaluator.type_name(less) == "function";
      if (!is_fit) call.refuse_argument(1, "function", less);
      return Values{call.values.one(less)};
    });
  });
}

}  // namespace skein::lower::compile
