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
  /// Registers are numbered as they are made, so all those from here on are new.
  [[nodiscard]] Reg next_reg() const { return Reg(kernel_.types.size()); }
  /// Whether it was defined in the prologue, and so may be used anywhere.
  [[nodiscard]] bool is_global(Reg reg) const { return facts_[reg].op <= Op::lane; }
  [[nodiscard]] bool is_undefined(Reg reg) const { return facts_[reg].op == Op::undefined; }
  /// Which of the launch's inputs it is, if it is one.
  [[nodiscard]] std::optional<int> input_index(Reg reg) const;
  /// The value of a constant of any type. A boolean is 0 or 1.
  [[nodiscard]] std::optional<double> known(Reg reg) const;
  [[nodiscard]] bool is_true(Reg condition) const { return known(condition) == 1; }
  [[nodiscard]] bool is_false(Reg condition) const { return known(condition) == 0; }
  /// Whether it is an i64, or a constant that an i64 holds exactly.
  [[nodiscard]] bool is_whole(Reg reg) const;

  // Values of the prologue. Each is made once.
  Reg number(double value);
  Reg integer(int64_t value) { return global(Op::constant, Type::i64, value); }
  Reg boolean(bool value) {
    Reg& made = value ? true_ : false_;
    if (made == kNoReg) made = global(Op::constant, Type::boolean, value ? 1 : 0);
    return made;
  }
  Reg undefined(Type type) { return global(Op::undefined, type); }
  Reg input(int index) { return global(Op::input, Type::f64, index); }
  Reg key() { return global(Op::key, Type::i64); }
  Reg lane() { return global(Op::lane, Type::i64); }

  /// A register for a parameter or a result of control flow.
  Reg fresh(Type type);
  void append(Instruction step) { region->code.push_back(std::move(step)); }
  /// An operation that has one result, and no operands but its arguments. Nothing is folded.
  Reg emit(Op op, Type type, std::vector<Reg> args);

  // These convert their arguments to the types that they need.
  Reg load(const Symbol& memory, Reg index);
  void store(const runtime::BufferName& buffer, Reg index, Reg value);
  Reg item(Reg list, Reg index);
  void put(Reg list, Reg index, Reg value) { append({.op = Op::put, .args = {list, index, value}}); }
  Reg maths(const MathFunction& function, std::vector<Reg> args);
  /// kNoReg if it gives nothing.
  Reg call(const runtime::Intrinsic& callee, std::vector<Reg> args);

  /// Between f64 and i64. See Op::to_f64 for `large`.
  Reg convert(Reg reg, Type to, bool large = false);
  /// Adds, subtracts, multiplies, divides or compares.
  /// It works on integers if one side is an i64 and the other is whole, and otherwise on doubles.
  Reg arithmetic(Op op, Reg a, Reg b);
  /// From Op::negate to Op::round_to_f32.
  Reg unary(Op op, Reg a);
  /// On two i64s, as they are.
  Reg bitwise(Op op, Reg a, Reg b) { return emit(op, Type::i64, {a, b}); }
  Reg both(Reg a, Reg b);
  Reg either(Reg a, Reg b);
  Reg negation(Reg a);
  Reg select(Reg condition, Reg a, Reg b);
  Reg one_or_zero(Reg condition);

 private:
  /// What is remembered of the instruction that defined a register.
  struct Facts {
    Op op = Op::copy;
    int64_t word = 0;     ///< A constant's bits, or an input's index.
    Reg source = kNoReg;  ///< What a conversion or a negation was made from.
  };

  Reg global(Op op, Type type, int64_t word = 0);
  Reg define(Type type, Instruction step);
  int number_of(const Symbol& symbol);
  [[nodiscard]] Reg unconverted(Reg reg) const;
  Reg fold(Op op, double x, double y, Type as);

  Kernel& kernel_;
  std::vector<Facts> facts_;
  std::map<std::tuple<Op, Type, int64_t>, Reg> globals_;
  Reg false_ = kNoReg;
  Reg true_ = kNoReg;
  std::map<Symbol, int> symbol_numbers_;
};

}  // namespace skein::ir
