// Built-ins that reach the world, say what they reach, or concern the lanes that run together.
#include "lower/builtin_call.h"

namespace skein::lower::compile {
namespace {

// `owner` is the library's table for a field or a kind.
int resource_of(Call& call, int owner) { return int(call.evaluator.host().field(owner, "resource").numbers[0]); }

// A runtime::Touch.
int touch_bit(Call& call) { return int(call.constant(1).numbers[0]); }

}  // namespace

Values load(Call& call) {
  return call.for_each_table(0, [&](int view) {
    const runtime::BufferName buffer = call.evaluator.host().buffer(view);
    return call.give(call.builder.load(buffer, call.number(1)));
  });
}

Values store(Call& call) {
  return call.for_each_table(0, [&](int view) {
    const runtime::BufferName buffer = call.evaluator.host().buffer(view);
    const Reg index = call.number(1);
    call.builder.store(buffer, index, call.number(2));
    call.evaluator.note_action();
    return Values{};
  });
}

Values item(Call& call) {
  const Reg list = call.number(0);
  return call.give(call.builder.item(list, call.number(1)));
}

Values intrinsic(Call& call) {
  const runtime::Intrinsic& callee = *call.builtin.intrinsic;
  // The first argument is the worker, which a kernel has of its own.
  std::vector<Reg> numbers;
  for (size_t i = 1; i <= callee.written_parameters().size(); ++i) numbers.push_back(call.number(i));
  const Reg result = call.builder.call(callee, std::move(numbers));
  if (callee.may_change_world()) call.evaluator.note_action();
  return result == ir::kNoReg ? Values{} : call.give(result);
}

Values touch(Call& call) {
  return call.for_each_table(0, [&](int owner) {
    const int bit = touch_bit(call);
    Lowered::Touch& touch = call.evaluator.out().touched[resource_of(call, owner)];
    touch.bits |= bit;
    touch.places.try_emplace(bit, call.evaluator.place());
    return Values{};
  });
}

Values touched(Call& call) {
  const std::map<int, Lowered::Touch>& touches = call.evaluator.out().touched;
  const auto found = touches.find(resource_of(call, call.constant(0).object));
  const bool was_touched = found != touches.end() && found->second.places.contains(touch_bit(call));
  return {call.values.boolean(was_touched)};
}

Values scratch(Call& call) {
  const Reg first_list = call.builder.integer(call.evaluator.new_scratch_lists());
  return call.give(call.builder.bitwise(Op::add, call.builder.lane(), first_list));
}

Values shared_scratch(Call& call) { return call.give(call.builder.integer(call.evaluator.new_scratch_lists())); }

Values in_lanes(Call& call) {
  ir::Builder& builder = call.builder;
  const Reg lane = builder.lane();
  const Reg own_bit = builder.bitwise(Op::shift_left, builder.integer(1), lane);
  const Reg lanes = builder.convert(call.number(0), Type::i64);
  return call.give(builder.arithmetic(Op::equal, builder.bitwise(Op::and_, lanes, own_bit), own_bit));
}

Values everyone(Call& call) {
  const Reg truth = call.values.truth(call.value(0));
  if (call.builder.known(truth)) return call.give(truth);
  return call.give(call.builder.emit(Op::everyone, Type::boolean, {truth}));
}

Values once(Call& call) {
  return call.evaluator.call_shared(call.value(0), {call.arguments.begin() + 1, call.arguments.end()});
}

}  // namespace skein::lower::compile
