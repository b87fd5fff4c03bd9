// Calls a maths function's code for one width, as a kernel does. The benchmark shares it.
#pragma once

#include <bit>
#include <cstring>
#include <span>

#include "base/maths.h"
#include "base/own_maths_code.h"

// A vector is passed in a register only by code that is built for such registers.
#ifdef __x86_64__
#define SKEIN_BUILT_FOR(instructions) [[gnu::target(instructions)]]
#else
#define SKEIN_BUILT_FOR(instructions)
#endif

#define SKEIN_DEFINE_CALLER(name, T, instructions)                                                                   \
  SKEIN_BUILT_FOR(instructions)                                                                                      \
  inline void name(const MathFunction& function, const double* first, const double* second,                          \
                   std::span<double> results) {                                                                      \
    constexpr size_t kLanes = own_maths::kLanes<T>;                                                                  \
    void* const code = function.code[std::countr_zero(kLanes)];                                                      \
    for (size_t i = 0; i < results.size(); i += kLanes) {                                                            \
      T a;                                                                                                           \
      T b;                                                                                                           \
      std::memcpy(&a, first + i, sizeof a);                                                                          \
      std::memcpy(&b, second + i, sizeof b);                                                                         \
      const T result =                                                                                               \
          function.arguments == 1 ? reinterpret_cast<T (*)(T)>(code)(a) : reinterpret_cast<T (*)(T, T)>(code)(a, b); \
      std::memcpy(&results[i], &result, sizeof result);                                                              \
    }                                                                                                                \
  }

namespace skein {

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
SKEIN_DEFINE_CALLER(call_in_ones, double, "sse2")
SKEIN_DEFINE_CALLER(call_in_twos, TwoLanes, "sse2")
SKEIN_DEFINE_CALLER(call_in_fours, FourLanes, "avx2")
SKEIN_DEFINE_CALLER(call_in_eights, EightLanes, "avx512dq")
// NOLINTEND(bugprone-macro-parentheses)

/// The three lists are of one length, which `lanes` divides. The processor must have that many.
inline void call_in_lanes(const MathFunction& function, int lanes, std::span<const double> first,
                          std::span<const double> second, std::span<double> results) {
  constexpr std::array kCallers{call_in_ones, call_in_twos, call_in_fours, call_in_eights};
  kCallers[std::countr_zero(unsigned(lanes))](function, first.data(), second.data(), results);
}

}  // namespace skein
