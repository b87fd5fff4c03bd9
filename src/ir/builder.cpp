#include "ir/builder.h"

#include <bit>
#include <cmath>
#include <limits>

#include "platform/assert.h"

namespace skein::ir {
namespace {

bool compares(Op op) { return op == Op::less || op == Op::at_most || op == Op::equal; }

// -0 is not, since an integer would lose its sign.
bool is_exact_integer(double value) {
  if (!(std::abs(value) <= 0x1p53)) return false;
  const auto there_and_back = double(int64_t(value));
  return std::bit_cast<int64_t>(there_and_back) == std::bit_cast<int64_t>(value);
}

}  // namespace

std::optional<int> Builder::input_index(Reg reg) const {
  if (facts_[reg].op != Op::input) return std::nullopt;
  return int(facts_[reg].word);
}

std::optional<double> Builder::known(Reg reg) const {
  const Facts& facts = facts_[reg];
  if (facts.op != Op::constant) return std::nullopt;
  return type(reg) == Type::f64 ? std::bit_cast<double>(facts.word) : double(facts.word);
}

bool Builder::is_whole(Reg reg) const {
  if (type(reg) == Type::i64) return true;
  const std::optional<double> value = known(reg);
  return value && is_exact_integer(*value);
}

Reg Builder::fresh(Type type) {
  const Reg reg = next_reg();
  kernel_.types.push_back(type);
  facts_.emplace_back();
  return reg;
}

// Processors make NaNs of different bits, and a kernel's text must be the same on all.
Reg Builder::number(double value) {
  const double plain = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
  return global(Op::constant, Type::f64, std::bit_cast<int64_t>(plain));
}

Reg Builder::global(Op op, Type type, int64_t word) {
  const auto [entry, is_new] = globals_.try_emplace({op, type, word}, next_reg());
  if (!is_new) return entry->second;
  const Reg reg = fresh(type);
  facts_[reg] = {op, word};
  Instruction step{op, {reg}};
  if (op == Op::constant) step.bits = word;
  if (op == Op::input) step.input = int(word);
  kernel_.prologue.code.push_back(std::move(step));
  return reg;
}

// Gives the instruction its one result, and appends it.
Reg Builder::define(Type type, Instruction step) {
  const Reg result = fresh(type);
  facts_[result] = {.op = step.op, .source = step.args.empty() ? kNoReg : step.args[0]};
  step.results = {result};
  append(std::move(step));
  return result;
}

Reg Builder::emit(Op op, Type type, std::vector<Reg> args) { return define(type, {.op = op, .args = std::move(args)}); }

int Builder::number_of(const Symbol& symbol) {
  const auto [entry, is_new] = symbol_numbers_.try_emplace(symbol, int(kernel_.symbols.size()));
  if (is_new) kernel_.symbols.push_back(symbol);
  return entry->second;
}

Reg Builder::load(const Symbol& memory, Reg index) {
  const Reg whole_index = convert(index, Type::i64);
  return define(type_for(storage_of(memory)), {.op = Op::load, .args = {whole_index}, .symbol = number_of(memory)});
}

void Builder::store(const runtime::BufferName& buffer, Reg index, Reg value) {
  const Reg whole_index = convert(index, Type::i64);
  const Reg element = convert(value, type_for(buffer.storage));
  append({.op = Op::store, .args = {whole_index, element}, .symbol = number_of(buffer)});
}

Reg Builder::item(Reg list, Reg index) { return emit(Op::item, Type::f64, {list, convert(index, Type::i64)}); }

Reg Builder::maths(const MathFunction& function, std::vector<Reg> args) {
  SKEIN_ASSERT(std::ssize(args) == function.arguments);
  for (Reg& arg : args) arg = convert(arg, Type::f64);
  const std::optional<double> first = known(args.front());
  const std::optional<double> last = known(args.back());
  if (first && last) return number(function(*first, *last));

  // Vector code may give any NaN. Its bits would show through `bit`, and LuaJIT would read it as another type.
  const Reg result = define(Type::f64, {.op = Op::maths, .args = std::move(args), .symbol = number_of(&function)});
  const Reg is_number = arithmetic(Op::equal, result, result);
  return select(is_number, result, number(NAN));
}

Reg Builder::call(const runtime::Intrinsic& callee, std::vector<Reg> args) {
  const std::span<const runtime::CType> parameters = callee.written_parameters();
  SKEIN_ASSERT(args.size() == parameters.size());
  for (size_t i = 0; i < args.size(); ++i) args[i] = convert(args[i], type_for_parameter(parameters[i]));
  Instruction step{.op = Op::call, .args = std::move(args), .symbol = number_of(&callee)};
  if (callee.result != runtime::CType::nothing) return define(type_for_result(callee.result), std::move(step));
  append(std::move(step));
  return kNoReg;
}

// The integer that a double was made from, or else the register itself.
Reg Builder::unconverted(Reg reg) const { return facts_[reg].op == Op::to_f64 ? facts_[reg].source : reg; }

Reg Builder::convert(Reg reg, Type to, bool large) {
  if (type(reg) == to) return reg;
  if (is_undefined(reg)) return undefined(to);
  if (const std::optional<double> value = known(reg)) {
    if (to == Type::f64) return number(*value);
    // One that is out of range stands in code that a check keeps from running.
    return integer(std::abs(*value) < 0x1p63 ? int64_t(*value) : 0);
  }
  if (unconverted(reg) != reg) return unconverted(reg);
  return define(to, {.op = to == Type::f64 ? Op::to_f64 : Op::to_i64, .args = {reg}, .large = large});
}

Reg Builder::fold(Op op, double x, double y, Type as) {
  switch (op) {
    case Op::less: return boolean(x < y);
    case Op::at_most: return boolean(x <= y);
    case Op::equal: return boolean(x == y);
    case Op::add: return convert(number(x + y), as);
    case Op::subtract: return convert(number(x - y), as);
    case Op::multiply: return convert(number(x * y), as);
    default: SKEIN_ASSERT(op == Op::divide); return number(x / y);
  }
}

Reg Builder::arithmetic(Op op, Reg a, Reg b) {
  // Whole numbers compare alike either way, and sooner unconverted.
  if (compares(op) && is_whole(unconverted(a)) && is_whole(unconverted(b))) {
    a = unconverted(a);
    b = unconverted(b);
  }
  const bool has_integer = type(a) == Type::i64 || type(b) == Type::i64;
  const bool on_integers = op != Op::divide && has_integer && is_whole(a) && is_whole(b);
  const Type as = on_integers ? Type::i64 : Type::f64;

  const std::optional<double> x = known(a);
  const std::optional<double> y = known(b);
  if (x && y) return fold(op, *x, *y, as);

  // These do not hold for doubles, because of -0 and NaN.
  if (on_integers) {
    if (y == 0 && (op == Op::add || op == Op::subtract)) return a;
    if (y == 1 && op == Op::multiply) return a;
    if (a == b && compares(op)) return boolean(op != Op::less);
  }
  const Reg left = convert(a, as);
  const Reg right = convert(b, as);
  return emit(op, compares(op) ? Type::boolean : as, {left, right});
}

Reg Builder::unary(Op op, Reg a) {
  const bool rounds = op == Op::floor || op == Op::ceil;
  if (rounds && type(unconverted(a)) == Type::i64) return a;
  const std::optional<double> x = known(a);
  if (!x) return emit(op, Type::f64, {convert(a, Type::f64)});
  switch (op) {
    case Op::negate: return number(-*x);
    case Op::abs: return number(std::abs(*x));
    case Op::sqrt: return number(std::sqrt(*x));
    case Op::floor: return number(std::floor(*x));
    case Op::ceil: return number(std::ceil(*x));
    default: SKEIN_ASSERT(op == Op::round_to_f32); return number(float(*x));
  }
}

Reg Builder::both(Reg a, Reg b) {
  if (known(a)) return is_true(a) ? b : a;
  if (known(b)) return is_true(b) ? a : b;
  if (a == b) return a;
  return emit(Op::and_, Type::boolean, {a, b});
}

Reg Builder::either(Reg a, Reg b) {
  if (known(a)) return is_true(a) ? a : b;
  if (known(b)) return is_true(b) ? b : a;
  if (a == b) return a;
  return emit(Op::or_, Type::boolean, {a, b});
}

// This is the only maker of an xor of booleans, so such a one is always a negation.
Reg Builder::negation(Reg a) {
  SKEIN_ASSERT(type(a) == Type::boolean);
  if (known(a)) return boolean(is_false(a));
  if (facts_[a].op == Op::xor_) return facts_[a].source;
  return emit(Op::xor_, Type::boolean, {a, boolean(true)});
}

Reg Builder::one_or_zero(Reg condition) {
  const Reg zero = number(0);
  return select(condition, number(1), zero);
}

Reg Builder::select(Reg condition, Reg a, Reg b) {
  SKEIN_ASSERT(type(a) == type(b));
  if (known(condition)) return is_true(condition) ? a : b;
  if (a == b || is_undefined(b)) return a;
  if (is_undefined(a)) return b;
  if (type(a) == Type::boolean) {
    if (is_false(b)) return both(condition, a);
    if (is_true(a)) return either(condition, b);
    if (is_false(a)) return both(negation(condition), b);
  }
  return emit(Op::select, type(a), {condition, a, b});
}

}  // namespace skein::ir
