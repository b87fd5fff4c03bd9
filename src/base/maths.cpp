#include "base/maths.h"

#include <algorithm>
#include <bit>
#include <cmath>

// SLEEF's header hides the wide forms from a build for any x86-64, and only their addresses are needed.
#define SKEIN_MATH_FUNCTIONS(EACH) \
  EACH(sin, _u10, 1)               \
  EACH(cos, _u10, 1)               \
  EACH(tan, _u10, 1)               \
  EACH(asin, _u10, 1)              \
  EACH(acos, _u10, 1)              \
  EACH(atan, _u10, 1)              \
  EACH(sinh, _u10, 1)              \
  EACH(cosh, _u10, 1)              \
  EACH(tanh, _u10, 1)              \
  EACH(exp, _u10, 1)               \
  EACH(log, _u10, 1)               \
  EACH(log2, _u10, 1)              \
  EACH(log10, _u10, 1)             \
  EACH(atan2, _u10, 2)             \
  EACH(pow, _u10, 2)
#define SKEIN_DECLARE(name, accuracy, arguments)                                                     \
  extern "C" void Sleef_cinz_##name##d1##accuracy##purec(), Sleef_cinz_##name##d2##accuracy##sse2(), \
      Sleef_cinz_##name##d4##accuracy##avx(), Sleef_cinz_##name##d8##accuracy##avx512fnofma();
#define SKEIN_LIST(name, accuracy, arguments)                                            \
  MathFunction{#name,                                                                    \
               arguments,                                                                \
               {reinterpret_cast<void*>(scalar<Sleef_cinz_##name##d1##accuracy##purec>), \
                reinterpret_cast<void*>(Sleef_cinz_##name##d2##accuracy##sse2),          \
                reinterpret_cast<void*>(Sleef_cinz_##name##d4##accuracy##avx),           \
                reinterpret_cast<void*>(Sleef_cinz_##name##d8##accuracy##avx512fnofma)}},

SKEIN_MATH_FUNCTIONS(SKEIN_DECLARE)

namespace skein {
namespace {

// SLEEF's NaN may have every bit set, which LuaJIT would take for nil. A function of one argument ignores `b`.
template <void (*kFunction)()>
double scalar(double a, double b) {
  const double result = std::bit_cast<double (*)(double, double)>(kFunction)(a, b);
  return std::isnan(result) ? NAN : result;
}

}  // namespace

double MathFunction::operator()(double a, double b) const {
  return reinterpret_cast<double (*)(double, double)>(code[0])(a, b);
}

std::span<const MathFunction> math_functions() {
  static const std::array functions{SKEIN_MATH_FUNCTIONS(SKEIN_LIST)};
  return functions;
}

const MathFunction* math_function(std::string_view name) {
  const auto found = std::ranges::find(math_functions(), name, &MathFunction::name);
  return found == math_functions().end() ? nullptr : &*found;
}

}  // namespace skein
