#include "base/maths.h"

#include <algorithm>
#include <vector>

#include "platform/maths_code.h"

namespace skein {
namespace {

std::vector<MathFunction> all_functions() {
  std::vector<MathFunction> functions;
  for (const MathsCode& each : maths_code()) functions.push_back({each.name, each.arguments, each.code});
  return functions;
}

}  // namespace

double MathFunction::operator()(double a, double b) const {
  const auto one_lane = reinterpret_cast<double (*)(double, double)>(code[0]);
  return one_lane(a, b);
}

std::span<const MathFunction> math_functions() {
  // Never destroyed, because a host's threads may still be running as the process ends.
  static const auto* const functions = new std::vector(all_functions());
  return *functions;
}

const MathFunction* math_function(std::string_view name) {
  const std::span<const MathFunction> functions = math_functions();
  const auto found = std::ranges::find(functions, name, &MathFunction::name);
  return found == functions.end() ? nullptr : &*found;
}

}  // namespace skein
