#include "ir/kernel.h"

#include <fmt/format.h>

#include <array>

namespace skein::ir {
namespace {

using End = Region::End;

class Printer {
 public:
  explicit Printer(const Kernel& kernel) : kernel_(kernel) {}

  std::string print() {
    for (size_t i = 0; i < kernel_.symbols.size(); ++i) write("@{} = {}\n", i, to_text(kernel_.symbols[i]));
    write("{}", kernel_.buffers_stay ? "buffers stay" : "buffers move");
    print(kernel_.prologue, 0);
    print(kernel_.body, 0);
    return std::move(out_);
  }

 private:
  template <class... Values>
  void write(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Values>(values)...);
  }

  void new_line(int depth) {
    out_ += '\n';
    out_.append(size_t(depth) * 2, ' ');
  }

  // A register is written with the first letter of its type.
  void print(const std::vector<Reg>& regs) {
    constexpr std::array kLetters{'f', 'i', 'b'};
    for (const Reg reg : regs) write(" {}{}", kLetters[size_t(kernel_.types[reg])], reg);
  }

  void print(const Instruction& step, int depth) {
    print(step.results);
    write("{}{}", step.results.empty() ? " " : " = ", name_of(step.op));
    if (step.op == Op::constant) write(" {}", step.bits);
    if (step.input >= 0) write(" {}", step.input);
    if (step.symbol >= 0) write(" @{}", step.symbol);
    if (step.site >= 0) write(" site {}", step.site);
    if (step.point >= 0) write(" point {}", step.point);
    if (step.label >= 0) write(" #{}", step.label);
    if (step.rare) write(" rare");
    if (step.large) write(" large");
    print(step.args);
    for (const auto& inner : step.regions) print(*inner, depth + 1);
  }

  void print(const Region& region, int depth) {
    constexpr std::array kEnds{"open", "yield", "exit", "repeat", "fail", "unreachable"};
    static_assert(kEnds.size() == size_t(End::unreachable) + 1);
    write(" {{");
    print(region.parameters);
    for (const Instruction& step : region.code) {
      new_line(depth);
      print(step, depth);
    }
    new_line(depth);
    write(" {}", kEnds[size_t(region.end)]);
    if (region.end == End::exit) write(" #{}", region.label);
    if (region.end == End::fail) write(" site {}", region.site);
    print(region.args);
    write(" }}");
  }

  const Kernel& kernel_;
  std::string out_;
};

}  // namespace

Type type_for(world::Storage storage) {
  const bool fractional = storage == world::Storage::f64 || storage == world::Storage::f32;
  return fractional ? Type::f64 : Type::i64;
}

Type type_for_parameter(runtime::CType parameter) { return parameter == runtime::CType::int32 ? Type::i64 : Type::f64; }

Type type_for_result(runtime::CType result) { return result == runtime::CType::number ? Type::f64 : Type::i64; }

std::string_view name_of(Op op) {
  // clang-format off
  constexpr std::array kNames{
      "constant", "undefined", "input", "key", "lane",
      "row", "id", "copy",
      "add", "subtract", "multiply", "divide", "negate", "abs", "sqrt", "floor", "ceil", "round_to_f32",
      "less", "at_most", "equal",
      "and", "or", "xor", "shift_left", "shift_right", "shift_right_signed",
      "select", "to_f64", "to_i64", "bits_of",
      "everyone", "maths", "load", "store", "prefetch", "item", "put", "call", "poll",
      "recall", "note", "pause", "later",
      "if", "block", "once", "loop"};
  // clang-format on
  static_assert(kNames.size() == size_t(Op::loop) + 1);
  return kNames[size_t(op)];
}

void for_each_region(const Region& region, const std::function<void(const Region&)>& visit) {
  visit(region);
  for (const Instruction& step : region.code)
    for (const auto& inner : step.regions) for_each_region(*inner, visit);
}

std::string to_text(const Kernel& kernel) { return Printer(kernel).print(); }

}  // namespace skein::ir
