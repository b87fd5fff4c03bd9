// Seeded arguments for the maths functions: from the whole range of doubles, and from where each function is hard.
// They are made with plain arithmetic and MPFR alone, so they are the same on every machine.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace skein {

struct MathsArguments {
  std::vector<double> first;
  std::vector<double> second;
};

/// `count` for the function of that name, such as "sin".
[[nodiscard]] MathsArguments random_arguments(std::string_view name, uint64_t seed, size_t count);

/// Every pair of some special numbers, of both signs. Their count is a multiple of 8.
[[nodiscard]] MathsArguments special_arguments();

/// For each exponent, the doubles that come nearest to a multiple of pi / 2. Their count is a multiple of 8.
[[nodiscard]] MathsArguments nearly_right_angles();

}  // namespace skein
