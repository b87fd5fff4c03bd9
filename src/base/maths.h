#pragma once

#include <array>
#include <span>
#include <string_view>

#include "platform/vectorised.h"

namespace skein {

/// A function of doubles that gives the same bits on every processor and at every vector width.
struct MathFunction {
  std::string_view name;
  int arguments;
  /// Its code for 1, 2, 4 and 8 lanes: see platform/maths_code.h for which may be called. Only the first gives a
  /// plain NaN.
  std::array<void*, 4> code;
  /// Whether it is from base/own_maths.h, for edition 2. Its name is then "own_" and that of SLEEF's, for edition 1.
  bool is_own = false;

  [[nodiscard]] double operator()(double a, double b = 0) const;
};

/// Lifetime: the functions last as long as the process.
[[nodiscard]] std::span<const MathFunction> math_functions();

/// Null if there is none of that name.
[[nodiscard]] const MathFunction* math_function(std::string_view name);

}  // namespace skein
