#pragma once

#include <array>
#include <span>
#include <string_view>

namespace skein {

/// A function of doubles that gives the same bits on every x86-64 and at every vector width.
struct MathFunction {
  std::string_view name;
  int arguments;
  /// Its code for 1, 2, 4 and 8 lanes. Those for 4 and 8 need AVX and AVX-512. Only the first gives a plain NaN.
  std::array<void*, 4> code;

  [[nodiscard]] double operator()(double a, double b = 0) const;
};

[[nodiscard]] std::span<const MathFunction> math_functions();
/// Null if there is none of that name.
[[nodiscard]] const MathFunction* math_function(std::string_view name);

}  // namespace skein

/// Builds a function once for each width of vector, and picks one as the program loads.
#if defined(__SANITIZE_THREAD__) || defined(__clang__)
#define SKEIN_VECTORISED
#else
#define SKEIN_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("O3")))
#endif
