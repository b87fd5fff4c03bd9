#pragma once

#include <array>
#include <span>
#include <string_view>

namespace skein {

/// Where SLEEF's code for one function of doubles is. Every form gives the same bits, but for those of a NaN.
struct MathsCode {
  std::string_view name;
  int arguments;
  /// For 1, 2, 4 and 8 lanes. The first is a `double(double, double)` on every processor, and gives a plain NaN.
  /// On x86-64 those for 4 and 8 need AVX and AVX-512. On arm64 they are null.
  std::array<void*, 4> code;
};

/// Lifetime: the list lasts as long as the process.
[[nodiscard]] std::span<const MathsCode> maths_code();

}  // namespace skein
