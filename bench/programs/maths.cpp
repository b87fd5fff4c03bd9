// Times each maths function of edition 2 beside edition 1's, at each width, on the same random arguments.
// It prints a line for each: the case, the lanes, and the nanoseconds a number of each edition's.
#include "base/maths.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <string>
#include <vector>

#include "../../tests/base/maths_in_lanes.h"
#include "platform/cpus.h"

namespace {

using skein::MathFunction;

// So many that the processor cannot learn their branches, and so few that they stay in its second cache.
constexpr size_t kCount = 32768;
constexpr int kRounds = 31;

struct Case {
  const char* function;
  const char* label;
  double low;
  double high;
  double second_low = 0;
  double second_high = 1;
};

constexpr std::array kCases{
    Case{"sin", "sin", -6.3, 6.3},
    Case{"cos", "cos", -6.3, 6.3},
    Case{"tan", "tan", -6.3, 6.3},
    Case{"asin", "asin", -1, 1},
    Case{"acos", "acos", -1, 1},
    Case{"atan", "atan", -4, 4},
    Case{"sinh", "sinh", -5, 5},
    Case{"cosh", "cosh", -5, 5},
    Case{"tanh", "tanh", -5, 5},
    Case{"exp", "exp", -20, 20},
    Case{"log", "log", 0, 100},
    Case{"log2", "log2", 0, 100},
    Case{"log10", "log10", 0, 100},
    Case{"atan2", "atan2", -10, 10, -10, 10},
    Case{"pow", "pow", 0, 100, -5, 5},
    Case{"sin", "sin_to_1e12", 0, 1e12},
    Case{"sin", "sin_to_1e300", 0, 1e300},
    Case{"exp", "exp_to_underflow", -2000, 0},
    Case{"log", "log_of_either_sign", -100, 100},
    Case{"pow", "pow_of_either_sign", -100, 100, 3, 3},
};

std::vector<double> random_numbers(std::mt19937_64& random, double low, double high) {
  std::vector<double> numbers(kCount);
  for (double& number : numbers) number = low + (high - low) * std::generate_canonical<double, 53>(random);
  return numbers;
}

void measure(const Case& each, int lanes) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp): every run has the same numbers
  const std::vector<double> first = random_numbers(random, each.low, each.high);
  const std::vector<double> second = random_numbers(random, each.second_low, each.second_high);
  std::vector<double> results(kCount);
  const auto nanoseconds = [&](const std::string& name) {
    const MathFunction& function = *skein::math_function(name);
    const auto begun = std::chrono::steady_clock::now();
    skein::call_in_lanes(function, lanes, first, second, results);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - begun).count() / kCount;
  };

  std::vector<double> own;
  std::vector<double> sleef;
  for (int round = 0; round < kRounds; ++round) {
    own.push_back(nanoseconds(std::string("own_") + each.function));
    sleef.push_back(nanoseconds(each.function));
  }
  std::ranges::sort(own);
  std::ranges::sort(sleef);
  fmt::print("{} {} {:.3f} {:.3f}\n", each.label, lanes, own[kRounds / 2], sleef[kRounds / 2]);
}

}  // namespace

int main() {
  for (const Case& each : kCases) {
    for (int lanes = 1; lanes <= skein::platform::native_lanes(); lanes *= 2) measure(each, lanes);
  }
}
