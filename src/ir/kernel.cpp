#include "ir/kernel.h"

#include <fmt/format.h>

#include <array>

namespace skein::ir {
namespace {

constexpr std::array kOpNames{"constant",     "undefined",
                              "input",        "row",
                              "key",          "lane",
                              "copy",         "add",
                              "subtract",     "multiply",
                              "divide",       "negate",
                              "abs",          "sqrt",
                              "floor",        "ceil",
                              "round_to_f32", "less",
                              "at_most",      "equal",
                              "and",          "or",
                              "xor",          "shift_left",
                              "shift_right",  "shift_right_signed",
                              "select",       "to_f64",
                              "to_i64",       "bits_of",
                              "everyone",     "maths",
                              "load",         "store",
                              "call",         "poll",
                              "if",           "block",
                              "once",         "loop"};
static_assert(kOpNames.size() == size_t(Op::loop) + 1);
constexpr std::array kEndNames{"open", "yield", "exit", "repeat", "fail", "unreachable"};
constexpr std::array kMemoryNames{"f64", "f32", "i32", "u8", "address"};

void print(const Kernel& kernel, const Region& region, int depth, std::string& out) {
  const auto regs = [&](const std::vector<Reg>& list) {
    for (const Reg reg : list) fmt::format_to(std::back_inserter(out), " {}{}", "fib"[int(kernel.types[reg])], reg);
  };
  const auto indent = [&] { out.append("\n").append(size_t(depth) * 2, ' '); };
  out += " {";
  regs(region.parameters);
  for (const Instruction& step : region.code) {
    indent();
    regs(step.results);
    out.append(step.results.empty() ? " " : " = ").append(kOpNames[size_t(step.op)]).append(step.signature);
    if (step.op == Op::load || step.op == Op::store) out.append(".").append(kMemoryNames[size_t(step.memory)]);
    if (step.detail != 0) out += fmt::format("#{}", step.detail);
    regs(step.args);
    for (const auto& inner : step.regions) print(kernel, *inner, depth + 1, out);
  }
  indent();
  out += fmt::format(" {}#{}", kEndNames[size_t(region.end)], region.target);
  regs(region.args);
  out += " }";
}

}  // namespace

void for_each_region(const Region& region, const std::function<void(const Region&)>& visit) {
  visit(region);
  for (const Instruction& step : region.code)
    for (const auto& inner : step.regions) for_each_region(*inner, visit);
}

std::string to_text(const Kernel& kernel) {
  std::string out;
  print(kernel, kernel.prologue, 0, out);
  print(kernel, kernel.body, 0, out);
  return out;
}

}  // namespace skein::ir
