#pragma once

#include <map>
#include <optional>

#include "ir/kernel.h"

namespace skein::ir {

/// Appends instructions to a region, folding what is constant exactly as it would have run.
class Builder {
 public:
  explicit Builder(Kernel& kernel) : region(&kernel.body), kernel_(kernel) {}

  Region* region;  ///< Where instructions go.

  [[nodiscard]] Type type(Reg reg) const { return kernel_.types[reg]; }
  [[nodiscard]] Reg next_reg() const { return Reg(kernel_.types.size()); }
  /// Whether it was defined in the prologue, and so may be used anywhere.
  [[nodiscard]] bool is_global(Reg reg) const { return facts_[reg].global; }
  [[nodiscard]] bool is_undefined(Reg reg) const { return facts_[reg].op == Op::undefined; }
  /// Which of the launch's inputs it is, or -1.
  [[nodiscard]] int input_index(Reg reg) const { return facts_[reg].op == Op::input ? int(facts_[reg].detail) : -1; }
  /// The value of a constant of any type.
  [[nodiscard]] std::optional<double> known(Reg reg) const;
  /// Whether it is an i64, or a constant that an i64 holds exactly.
  [[nodiscard]] bool is_whole(Reg reg) const;

  Reg fresh(Type type);
  Reg number(double value);
  Reg integer(int64_t value) { return global(Op::constant, Type::i64, value); }
  Reg boolean(bool value) { return global(Op::constant, Type::boolean, value ? 1 : 0); }
  /// A value of the prologue, made once.
  Reg global(Op op, Type type, int64_t detail = 0);

  Reg emit(Op op, Type type, std::vector<Reg> args, int64_t detail = 0, Memory memory = Memory::f64);
  Reg load(Reg address, Reg index, Memory memory, int64_t tag);
  /// The address stored at `cell`, read in the prologue.
  Reg fixed_address(Reg cell);

  Reg convert(Reg reg, Type to, bool huge = false);
  /// Works on integers if one side is an i64 and the other is whole, and otherwise on doubles.
  Reg arithmetic(Op op, Reg a, Reg b);
  Reg unary(Op op, Reg a);
  Reg bitwise(Op op, Reg a, Reg b) { return emit(op, Type::i64, {a, b}); }
  Reg both(Reg a, Reg b);
  Reg either(Reg a, Reg b);
  Reg negation(Reg a);
  Reg select(Reg condition, Reg a, Reg b);

 private:
  struct Facts {
    Op op = Op::copy;
    bool global = false;
    int64_t detail = 0;
    Reg source = -1;  ///< What a conversion or a negation was made from.
  };

  Kernel& kernel_;
  std::vector<Facts> facts_;
  std::map<std::tuple<Op, Type, int64_t>, Reg> globals_;
};

}  // namespace skein::ir
