#include "ir/builder.h"

#include <bit>
#include <cmath>

namespace skein::ir {

std::optional<double> Builder::known(Reg reg) const {
  if (facts_[reg].op != Op::constant) return std::nullopt;
  return type(reg) == Type::f64 ? std::bit_cast<double>(facts_[reg].detail) : double(facts_[reg].detail);
}

bool Builder::is_whole(Reg reg) const {
  const std::optional<double> value = known(reg);
  return type(reg) == Type::i64 || (value && std::abs(*value) <= 0x1p53 &&
                                    std::bit_cast<int64_t>(double(int64_t(*value))) == std::bit_cast<int64_t>(*value));
}

Reg Builder::fresh(Type type) {
  kernel_.types.push_back(type);
  facts_.emplace_back();
  return next_reg() - 1;
}

Reg Builder::number(double value) { return global(Op::constant, Type::f64, std::bit_cast<int64_t>(value)); }

Reg Builder::global(Op op, Type type, int64_t detail) {
  const auto [found, added] = globals_.try_emplace({op, type, detail}, next_reg());
  if (added) {
    facts_[fresh(type)] = {op, true, detail};
    kernel_.prologue.code.push_back({op, {found->second}, {}, detail});
  }
  return found->second;
}

Reg Builder::emit(Op op, Type type, std::vector<Reg> args, int64_t detail, Memory memory) {
  const Reg result = fresh(type);
  facts_[result] = {op, false, detail, args.empty() ? -1 : args[0]};
  region->code.push_back({op, {result}, std::move(args), detail, memory});
  return result;
}

Reg Builder::load(Reg address, Reg index, Memory memory, int64_t tag) {
  const Type type = memory == Memory::f64 || memory == Memory::f32 ? Type::f64 : Type::i64;
  return emit(Op::load, type, {address, convert(index, Type::i64)}, tag, memory);
}

Reg Builder::fixed_address(Reg cell) {
  const Reg zero = integer(0);
  const auto [found, added] = globals_.try_emplace({Op::load, Type::i64, cell}, next_reg());
  if (added) {
    facts_[fresh(Type::i64)] = {Op::load, true};
    kernel_.prologue.code.push_back({Op::load, {found->second}, {cell, zero}, kAddressMemory, Memory::address});
  }
  return found->second;
}

Reg Builder::convert(Reg reg, Type to, bool huge) {
  if (type(reg) == to) return reg;
  if (is_undefined(reg)) return global(Op::undefined, to);
  if (const std::optional<double> value = known(reg)) {
    if (to == Type::f64) return number(*value);
    return integer(std::abs(*value) < 0x1p63 ? int64_t(*value) : 0);
  }
  if (facts_[reg].op == Op::to_f64) return facts_[reg].source;
  return emit(to == Type::f64 ? Op::to_f64 : Op::to_i64, to, {reg}, huge ? 1 : 0);
}

Reg Builder::arithmetic(Op op, Reg a, Reg b) {
  const bool compares = op == Op::less || op == Op::at_most || op == Op::equal;
  if (compares) {
    // Whole numbers compare alike either way, and sooner unconverted.
    const auto plain = [&](Reg reg) { return facts_[reg].op == Op::to_f64 ? facts_[reg].source : reg; };
    if (is_whole(plain(a)) && is_whole(plain(b))) a = plain(a), b = plain(b);
  }
  const bool whole = op != Op::divide && is_whole(a) && is_whole(b) && (type(a) == Type::i64 || type(b) == Type::i64);
  const Type as = whole ? Type::i64 : Type::f64;
  const std::optional<double> x = known(a), y = known(b);
  if (x && y) {
    if (compares) return boolean(op == Op::less ? *x < *y : op == Op::at_most ? *x <= *y : *x == *y);
    const double sum = op == Op::add ? *x + *y : *x - *y, product = op == Op::multiply ? *x * *y : *x / *y;
    return convert(number(op == Op::add || op == Op::subtract ? sum : product), as);
  }
  if (whole && ((y == 0 && (op == Op::add || op == Op::subtract)) || (y == 1 && op == Op::multiply))) return a;
  if (whole && a == b && compares) return boolean(op != Op::less);
  a = convert(a, as);
  b = convert(b, as);
  return emit(op, compares ? Type::boolean : as, {a, b});
}

Reg Builder::unary(Op op, Reg a) {
  if ((op == Op::floor || op == Op::ceil) && (type(a) == Type::i64 || facts_[a].op == Op::to_f64)) return a;
  const std::optional<double> x = known(a);
  if (!x) return emit(op, Type::f64, {convert(a, Type::f64)});
  switch (op) {
    case Op::negate: return number(-*x);
    case Op::abs: return number(std::abs(*x));
    case Op::sqrt: return number(std::sqrt(*x));
    case Op::floor: return number(std::floor(*x));
    case Op::ceil: return number(std::ceil(*x));
    default: return number(float(*x));
  }
}

Reg Builder::both(Reg a, Reg b) {
  if (known(a)) return known(a) == 1 ? b : a;
  if (known(b)) return known(b) == 1 ? a : b;
  return a == b ? a : emit(Op::and_, Type::boolean, {a, b});
}

Reg Builder::either(Reg a, Reg b) {
  if (known(a)) return known(a) == 1 ? a : b;
  if (known(b)) return known(b) == 1 ? b : a;
  return a == b ? a : emit(Op::or_, Type::boolean, {a, b});
}

Reg Builder::negation(Reg a) {
  if (known(a)) return boolean(known(a) == 0);
  return facts_[a].op == Op::xor_ ? facts_[a].source : emit(Op::xor_, Type::boolean, {a, boolean(true)});
}

Reg Builder::select(Reg condition, Reg a, Reg b) {
  if (known(condition)) return known(condition) == 1 ? a : b;
  if (a == b || is_undefined(b)) return a;
  if (is_undefined(a)) return b;
  if (type(a) == Type::boolean) {
    if (known(b) == 0) return both(condition, a);
    if (known(a) == 1) return either(condition, b);
    if (known(a) == 0) return both(negation(condition), b);
  }
  return emit(Op::select, type(a), {condition, a, b});
}

}  // namespace skein::ir
