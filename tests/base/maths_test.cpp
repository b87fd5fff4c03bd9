// The maths functions of edition 2 against MPFR, and the bits of both editions' at each width.
// SKEIN_MATHS_ROUNDS asks for more rounds of random arguments than one.
#include "base/maths.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <string>

#include "big_number.h"
#include "maths_arguments.h"
#include "maths_in_lanes.h"
#include "platform/cpus.h"

namespace skein {
namespace {

constexpr size_t kRoundSize = 40'000;
constexpr int kExactBits = 96;

struct Reference {
  std::string name;
  int (*of_one)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*of_two)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  uint64_t own_digest;    ///< Of edition 2's results. Like a golden hash, it may not change.
  uint64_t sleef_digest;  ///< Of edition 1's.
};

void PrintTo(const Reference& reference, std::ostream* out) { *out << reference.name; }

std::vector<Reference> references() {
  return {
      {"sin", mpfr_sin, nullptr, 0x78b9677d5400dc29, 0xb78f7782d5d45b1c},
      {"cos", mpfr_cos, nullptr, 0xebfc699b5746be26, 0xd827180e4405a019},
      {"tan", mpfr_tan, nullptr, 0x9c77db316ee5dbf0, 0x819c39b9123e6162},
      {"asin", mpfr_asin, nullptr, 0xdb99c6667730319a, 0x124e9bf2316b861a},
      {"acos", mpfr_acos, nullptr, 0x5caadf81d0ab3f46, 0x1aaedd83c89f4f23},
      {"atan", mpfr_atan, nullptr, 0x36e4c30224082771, 0x80329f790e3c0a89},
      {"sinh", mpfr_sinh, nullptr, 0xc8d5ceba94212083, 0x40de38149e9fce95},
      {"cosh", mpfr_cosh, nullptr, 0xa5de6c083bff1dff, 0xc8883ae13548a338},
      {"tanh", mpfr_tanh, nullptr, 0x675335625a6d1c4f, 0x02642ed61eec9a04},
      {"exp", mpfr_exp, nullptr, 0x4bbf463ef08c62e4, 0x12e4bcf4275a11aa},
      {"log", mpfr_log, nullptr, 0x36e155a7dad74315, 0x00e4c683ef3907cc},
      {"log2", mpfr_log2, nullptr, 0xe850ec94bd9cb2cc, 0x78f56feb8addd598},
      {"log10", mpfr_log10, nullptr, 0xab70414d1db5b184, 0x9e4be73baf8b7a8a},
      {"atan2", nullptr, mpfr_atan2, 0x8b3617c1331652fe, 0xd12bdeb4497b38ef},
      {"pow", nullptr, mpfr_pow, 0x96262b6d45861e8e, 0x698e6076fed90654},
  };
}

uint64_t bits(double x) { return std::bit_cast<uint64_t>(x); }

// In units of the last place of the exact result. What should be NaN, infinite or exactly zero must be just that, and
// every sign must be right; otherwise the error is infinite.
double error_of(double result, const Reference& reference, double first, double second) {
  BigNumber exact(kExactBits);
  BigNumber a(DBL_MANT_DIG, first);
  BigNumber b(DBL_MANT_DIG, second);
  if (reference.of_one != nullptr)
    reference.of_one(exact, a, MPFR_RNDN);
  else
    reference.of_two(exact, a, b, MPFR_RNDN);

  const double nearest = exact.nearest();
  if (std::isnan(nearest)) return bits(result) == bits(NAN) ? 0 : INFINITY;
  if (std::isinf(nearest) || mpfr_zero_p(exact) != 0) return bits(result) == bits(nearest) ? 0 : INFINITY;
  if (std::isnan(result) || std::signbit(result) != std::signbit(nearest)) return INFINITY;

  const mpfr_exp_t last_place = std::max<mpfr_exp_t>(mpfr_get_exp(exact), DBL_MIN_EXP) - DBL_MANT_DIG;
  mpfr_sub_d(exact, exact, result, MPFR_RNDN);
  mpfr_mul_2si(exact, exact, -last_place, MPFR_RNDN);
  return std::abs(exact.nearest());
}

std::vector<double> results_of(const MathFunction& function, int lanes, const MathsArguments& arguments) {
  std::vector<double> results(arguments.first.size());
  call_in_lanes(function, lanes, arguments.first, arguments.second, results);
  return results;
}

uint64_t digest_of(const std::vector<double>& results) {
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  uint64_t digest = 0;
  for (const double result : results) digest = std::rotl((digest ^ bits(result)) * kOddMultiplier, 29);
  return digest;
}

class Maths : public testing::TestWithParam<Reference> {
 protected:
  static const MathFunction& own() { return *math_function("own_" + GetParam().name); }

  // Every width must give the bits of one lane, and those must be within one unit in the last place.
  void check(const MathsArguments& arguments) {
    const auto call = [&](size_t i) { return fmt::format("({:a}, {:a})", arguments.first[i], arguments.second[i]); };
    const std::vector<double> results = results_of(own(), 1, arguments);
    for (size_t i = 0; i < results.size(); ++i) {
      const double error = error_of(results[i], GetParam(), arguments.first[i], arguments.second[i]);
      ASSERT_LT(error, 1) << call(i) << " gives " << results[i];
      worst = std::max(worst, error);
    }
    for (int lanes = 2; lanes <= platform::native_lanes(); lanes *= 2) {
      const std::vector<double> wide = results_of(own(), lanes, arguments);
      for (size_t i = 0; i < results.size(); ++i)
        ASSERT_EQ(bits(std::isnan(wide[i]) ? NAN : wide[i]), bits(results[i])) << call(i) << " in " << lanes;
    }
  }

  double worst = 0;
};

TEST_P(Maths, IsWithinOneUlpAndTheSameAtEachWidth) {
  const char* const asked = std::getenv("SKEIN_MATHS_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  const int rounds = asked == nullptr ? 1 : std::stoi(asked);
  for (int round = 0; round < rounds && !HasFailure(); ++round)
    check(random_arguments(GetParam().name, round, kRoundSize));
  fmt::print("{}: the worst error in {} calls is {:.3f} ulp\n", GetParam().name, rounds * kRoundSize, worst);
  EXPECT_GT(worst, 0.49) << "no function can do better than round";
}

TEST_P(Maths, IsRightAtSpecialValues) { check(special_arguments()); }

TEST_P(Maths, KeepsTheBitsOfEachEdition) {
  const MathsArguments arguments = random_arguments(GetParam().name, 0, kRoundSize);
  const MathFunction& sleef = *math_function(GetParam().name);
  EXPECT_TRUE(own().is_own);
  EXPECT_FALSE(sleef.is_own);
  EXPECT_EQ(digest_of(results_of(own(), 1, arguments)), GetParam().own_digest);
  EXPECT_EQ(digest_of(results_of(sleef, 1, arguments)), GetParam().sleef_digest);
}

INSTANTIATE_TEST_SUITE_P(Each, Maths, testing::ValuesIn(references()), testing::PrintToStringParamName());

class CircularMaths : public Maths {};

TEST_P(CircularMaths, IsRightBesideMultiplesOfARightAngle) {
  const MathsArguments arguments = nearly_right_angles();
  ASSERT_GT(arguments.first.size(), 2000);
  check(arguments);
}

INSTANTIATE_TEST_SUITE_P(Each, CircularMaths, testing::Values(references()[0], references()[1], references()[2]),
                         testing::PrintToStringParamName());

TEST(OwnMaths, EveryFunctionHasAReference) { EXPECT_EQ(math_functions().size(), 2 * references().size()); }

TEST(OwnMaths, PowersOfTwoAndTenAreExact) {
  const MathFunction& pow = *math_function("own_pow");
  for (int power = DBL_MIN_EXP - DBL_MANT_DIG; power < DBL_MAX_EXP; ++power) {
    EXPECT_EQ(pow(2, power), std::ldexp(1, power));
    EXPECT_EQ((*math_function("own_log2"))(std::ldexp(1, power)), power);
  }
  for (int power = DBL_MIN_10_EXP; power <= DBL_MAX_10_EXP; ++power)
    EXPECT_EQ((*math_function("own_log10"))(std::stod(fmt::format("1e{}", power))), power);
}

TEST(OwnMaths, TheMeasureOfErrorSeesAWrongResult) {
  const Reference log2 = references()[11];
  EXPECT_EQ(error_of(3, log2, 8, 0), 0);
  EXPECT_EQ(error_of(std::nextafter(3, 4), log2, 8, 0), 1);
  EXPECT_EQ(error_of(-0.0, log2, 1, 0), INFINITY);
  EXPECT_EQ(error_of(-NAN, log2, -1, 0), INFINITY);
}

}  // namespace
}  // namespace skein
