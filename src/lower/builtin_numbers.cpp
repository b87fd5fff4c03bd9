// Built-ins of arithmetic, bits and random numbers.
#include "base/random.h"
#include "lower/builtin_call.h"

namespace skein::lower::compile {
namespace {

constexpr int kWordBits = 32;

Reg with_constant(ir::Builder& builder, Op op, Reg bits, int64_t constant) {
  return builder.bitwise(op, bits, builder.integer(constant));
}

Reg xor_shifted(ir::Builder& builder, Reg bits, int by) {
  return builder.bitwise(Op::xor_, bits, with_constant(builder, Op::shift_right, bits, by));
}

// base/random.h's mix(state + count * kGoldenGamma).
Reg next_state(ir::Builder& builder, Reg state, Reg count) {
  const Reg steps = builder.convert(count, Type::i64, true);
  Reg bits = builder.bitwise(Op::add, state, with_constant(builder, Op::multiply, steps, int64_t(kGoldenGamma)));
  bits = with_constant(builder, Op::multiply, xor_shifted(builder, bits, 30), int64_t(kMixFirst));
  bits = with_constant(builder, Op::multiply, xor_shifted(builder, bits, 27), int64_t(kMixSecond));
  return xor_shifted(builder, bits, 31);
}

// An argument of the `bit` library, as 32 bits with zeros above them.
// LuaJIT rounds by adding 1.5 × 2^52, after which the whole part stands in the low bits.
Reg word(Call& call, size_t i) {
  ir::Builder& builder = call.builder;
  const Reg number = builder.convert(call.number(i), Type::f64);
  const Reg sum = builder.arithmetic(Op::add, number, builder.number(0x1.8p52));
  return with_constant(builder, Op::and_, builder.emit(Op::bits_of, Type::i64, {sum}), UINT32_MAX);
}

Reg shift_count(Call& call) { return with_constant(call.builder, Op::and_, word(call, 1), kWordBits - 1); }

Reg sign_extended(ir::Builder& builder, Reg bits) {
  const Reg high = with_constant(builder, Op::shift_left, bits, kWordBits);
  return with_constant(builder, Op::shift_right_signed, high, kWordBits);
}

// With a word in both halves, a shift brings in what a rotation would.
Reg doubled(ir::Builder& builder, Reg bits) {
  return builder.bitwise(Op::or_, bits, with_constant(builder, Op::shift_left, bits, kWordBits));
}

// The `bit` library gives the low 32 bits as a signed number.
Values give_word(Call& call, Reg bits) {
  return call.give(call.builder.convert(sign_extended(call.builder, bits), Type::f64));
}

}  // namespace

Values unary(Call& call, Op op) { return call.give(call.builder.unary(op, call.number(0))); }

Values convert(Call& call, Type to) { return call.give(call.builder.convert(call.number(0), to)); }

Values maths(Call& call) {
  const MathFunction& function = *call.builtin.maths;
  std::vector<Reg> numbers;
  for (int i = 0; i < function.arguments; ++i) numbers.push_back(call.number(i));
  return call.give(call.builder.maths(function, std::move(numbers)));
}

// base/random.h's `draw`, written out so that it runs in vectors.
Values draw(Call& call) {
  constexpr int kSpareBits = 64 - 53;
  ir::Builder& builder = call.builder;
  const Reg key = call.number(0);
  const Reg who = call.number(1);
  const Reg count = call.number(2);
  const Reg stream = next_state(builder, builder.convert(key, Type::i64, true), who);
  const Reg bits = with_constant(builder, Op::shift_right, next_state(builder, stream, count), kSpareBits);
  const Reg whole = builder.convert(bits, Type::f64, true);
  return call.give(builder.arithmetic(Op::multiply, whole, builder.number(0x1p-53)));
}

Values pinned(Call& call) {
  const Reg number = call.number(0);
  if (const std::optional<int> input = call.builder.input_index(number)) {
    const double value = call.evaluator.out().captures->pin_input(*input);
    return call.give(call.builder.number(value));
  }
  if (call.builder.known(number)) return call.give(number);
  return {call.values.nil()};
}

Values combine_bits(Call& call, Op op) {
  call.must_know_argument_count();
  Reg bits = word(call, 0);
  for (size_t i = 1; i < call.arguments.size(); ++i) bits = call.builder.bitwise(op, bits, word(call, i));
  return give_word(call, bits);
}

Values tobit(Call& call) { return give_word(call, word(call, 0)); }

Values bnot(Call& call) {
  call.must_know_argument_count();
  return give_word(call, with_constant(call.builder, Op::xor_, word(call, 0), -1));
}

Values bswap(Call& call) {
  constexpr int kByteBits = 8;
  call.must_know_argument_count();
  ir::Builder& builder = call.builder;
  const Reg bits = word(call, 0);
  Reg swapped = builder.integer(0);
  for (int shift = 0; shift < kWordBits; shift += kByteBits) {
    const Reg byte = with_constant(builder, Op::and_, with_constant(builder, Op::shift_right, bits, shift), UINT8_MAX);
    swapped = builder.bitwise(Op::or_, with_constant(builder, Op::shift_left, swapped, kByteBits), byte);
  }
  return give_word(call, swapped);
}

Values lshift(Call& call) {
  const Reg bits = word(call, 0);
  return give_word(call, call.builder.bitwise(Op::shift_left, bits, shift_count(call)));
}

Values rshift(Call& call) {
  const Reg bits = word(call, 0);
  return give_word(call, call.builder.bitwise(Op::shift_right, bits, shift_count(call)));
}

Values arshift(Call& call) {
  const Reg bits = sign_extended(call.builder, word(call, 0));
  return give_word(call, call.builder.bitwise(Op::shift_right, bits, shift_count(call)));
}

Values rol(Call& call) {
  const Reg bits = doubled(call.builder, word(call, 0));
  const Reg shifted = call.builder.bitwise(Op::shift_left, bits, shift_count(call));
  return give_word(call, with_constant(call.builder, Op::shift_right, shifted, kWordBits));
}

Values ror(Call& call) {
  const Reg bits = doubled(call.builder, word(call, 0));
  return give_word(call, call.builder.bitwise(Op::shift_right, bits, shift_count(call)));
}

}  // namespace skein::lower::compile
