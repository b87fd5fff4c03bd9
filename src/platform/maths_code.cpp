#include "platform/maths_code.h"

#include <bit>
#include <cmath>

// The name of each function, and the number of its arguments.
#define SKEIN_MATH_FUNCTIONS(EACH) \
  EACH(sin, 1)                     \
  EACH(cos, 1)                     \
  EACH(tan, 1)                     \
  EACH(asin, 1)                    \
  EACH(acos, 1)                    \
  EACH(atan, 1)                    \
  EACH(sinh, 1)                    \
  EACH(cosh, 1)                    \
  EACH(tanh, 1)                    \
  EACH(exp, 1)                     \
  EACH(log, 1)                     \
  EACH(log2, 1)                    \
  EACH(log10, 1)                   \
  EACH(atan2, 2)                   \
  EACH(pow, 2)

// In SLEEF's names, `cinz` is the family that never fuses a multiply and an add, `d4` is four doubles, and `u10` is an
// error of at most 1.0 in the last place. Its header hides the wide forms from a build for any x86-64, and only
// addresses are needed, so they are declared here.
#define SKEIN_SLEEF(name, lanes, instructions) Sleef_cinz_##name##d##lanes##_u10##instructions

#define SKEIN_DECLARE_SCALAR(name, arguments) extern "C" void SKEIN_SLEEF(name, 1, purec)();
SKEIN_MATH_FUNCTIONS(SKEIN_DECLARE_SCALAR)

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a call
#define SKEIN_CODE(name, lanes, instructions) reinterpret_cast<void*>(SKEIN_SLEEF(name, lanes, instructions))

#ifdef __x86_64__
#define SKEIN_DECLARE_WIDE(name, arguments)     \
  extern "C" void SKEIN_SLEEF(name, 2, sse2)(); \
  extern "C" void SKEIN_SLEEF(name, 4, avx)();  \
  extern "C" void SKEIN_SLEEF(name, 8, avx512fnofma)();
#define SKEIN_WIDE_CODE(name) SKEIN_CODE(name, 2, sse2), SKEIN_CODE(name, 4, avx), SKEIN_CODE(name, 8, avx512fnofma)
#else
#define SKEIN_DECLARE_WIDE(name, arguments) extern "C" void SKEIN_SLEEF(name, 2, advsimdnofma)();
#define SKEIN_WIDE_CODE(name) SKEIN_CODE(name, 2, advsimdnofma), nullptr, nullptr
#endif
SKEIN_MATH_FUNCTIONS(SKEIN_DECLARE_WIDE)

#define SKEIN_LIST(name, arguments) \
  MathsCode{#name,                  \
            arguments,              \
            {reinterpret_cast<void*>(scalar<SKEIN_SLEEF(name, 1, purec), arguments>), SKEIN_WIDE_CODE(name)}},

namespace skein {
namespace {

// SLEEF's NaN may have every bit set, which LuaJIT would take for nil. A function of one argument ignores `b`.
template <void (*kFunction)(), int kArguments>
double scalar(double a, [[maybe_unused]] double b) {
  double result = 0;
  if constexpr (kArguments == 1) {
    result = std::bit_cast<double (*)(double)>(kFunction)(a);
  } else {
    result = std::bit_cast<double (*)(double, double)>(kFunction)(a, b);
  }
  return std::isnan(result) ? NAN : result;
}

}  // namespace

std::span<const MathsCode> maths_code() {
  static const std::array functions{SKEIN_MATH_FUNCTIONS(SKEIN_LIST)};
  return functions;
}

}  // namespace skein
