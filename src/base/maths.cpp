#include "base/maths.h"

#include <algorithm>
#include <vector>

#include "base/own_maths_code.h"
#include "platform/maths_code.h"

namespace skein {
namespace {

struct OwnFunction {
  std::string_view name;
  int arguments;
};

#define SKEIN_DESCRIBE(name, arguments) OwnFunction{"own_" #name, arguments},
constexpr std::array kOwnFunctions{SKEIN_OWN_MATHS(SKEIN_DESCRIBE)};

template <class T>
void* address(const OwnCode<T>& code, size_t i) {
  return kOwnFunctions[i].arguments == 1 ? reinterpret_cast<void*>(code[i].of_one)
                                         : reinterpret_cast<void*>(code[i].of_two);
}

std::vector<MathFunction> all_functions() {
  std::vector<MathFunction> functions;
  for (const MathsCode& each : maths_code()) functions.push_back({each.name, each.arguments, each.code});
  for (size_t i = 0; i < kOwnFunctions.size(); ++i) {
    const std::array code{address(kOwnCode1, i), address(kOwnCode2, i), address(kOwnCode4, i), address(kOwnCode8, i)};
    functions.push_back({kOwnFunctions[i].name, kOwnFunctions[i].arguments, code, true});
  }
  return functions;
}

}  // namespace

double MathFunction::operator()(double a, double b) const {
  if (is_own && arguments == 1) return reinterpret_cast<double (*)(double)>(code[0])(a);
  return reinterpret_cast<double (*)(double, double)>(code[0])(a, b);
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
