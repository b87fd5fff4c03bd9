// The floating-point mode and short vectors, in this processor's forms and in the portable ones.
#include <gtest/gtest.h>

#include <array>
#include <cfloat>
#include <cmath>
#include <cstdlib>

#include "platform/simd.h"
#include "platform/standard_arithmetic.h"

namespace skein::platform {
namespace {

// Each of these would come out differently in some other mode.
std::array<double, 5> sensitive_results() {
  volatile double one = 1;
  volatile double tiny = DBL_MIN;
  return {one / 3, one / 10, tiny / 4, std::strtod("0.3", nullptr), std::strtod("0.1", nullptr)};
}

template <class Guard>
class Mode : public testing::Test {
 protected:
  ~Mode() override { std::fesetenv(FE_DFL_ENV); }

  void expect_standard_only_inside() {
    const auto hosts = sensitive_results();
    {
      const Guard guard;
      EXPECT_EQ(sensitive_results(), standard_);
      EXPECT_NE(hosts, standard_);
    }
    EXPECT_EQ(sensitive_results(), hosts);
  }

 private:
  const std::array<double, 5> standard_ = sensitive_results();
};

using Guards = testing::Types<skein::StandardArithmetic, portable::StandardArithmetic>;
TYPED_TEST_SUITE(Mode, Guards, );

TYPED_TEST(Mode, RoundsToNearestWhateverTheHostChose) {
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(rounding);
    this->expect_standard_only_inside();
  }
}

TYPED_TEST(Mode, TrapsNothing) {
  if (feenableexcept(FE_DIVBYZERO | FE_INVALID) == -1) GTEST_SKIP() << "this processor has no traps";
  {
    const TypeParam guard;
    volatile double zero = 0;
    EXPECT_EQ(1 / zero, HUGE_VAL);
  }
  EXPECT_EQ(fegetexcept(), FE_DIVBYZERO | FE_INVALID);
}

#ifdef __x86_64__
TYPED_TEST(Mode, KeepsTinyNumbers) {
  constexpr unsigned kFlushAndReadAsZero = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushAndReadAsZero);
  this->expect_standard_only_inside();
}

TYPED_TEST(Mode, ResetsTheX87EvenIfSseIsStandard) {
  const unsigned standard_sse = _mm_getcsr();
  std::fesetround(FE_UPWARD);
  _mm_setcsr(standard_sse);
  this->expect_standard_only_inside();
}
#endif

template <class Vector>
std::array<char, sizeof(Vector)> bytes(const Vector& vector) {
  std::array<char, sizeof(Vector)> all{};
  std::memcpy(all.data(), &vector, sizeof vector);
  return all;
}

constexpr std::array<double, 11> kAwkward{0.0, -0.0, 1, -1, NAN, HUGE_VAL, -HUGE_VAL, 1e-40, 1, 0.0, NAN};

void compare_narrow(const double* some, double other) {
  const std::array floats{float(some[0]), float(some[1]), float(some[2]), float(some[3])};
  const Floats4 a = simd::load4(floats.data());
  const Floats4 b = simd::floats4(float(other));
  EXPECT_EQ(bytes(a), bytes(portable::load4(floats.data())));
  EXPECT_EQ(bytes(b), bytes(portable::floats4(float(other))));
  EXPECT_EQ(bytes(simd::lesser(a, b)), bytes(portable::lesser(a, b)));
  EXPECT_EQ(bytes(simd::magnitude(a)), bytes(portable::magnitude(a)));
  EXPECT_EQ(simd::lanes_at_most(a, b), portable::lanes_at_most(a, b));

  const Doubles2 c = simd::load2(some);
  const Doubles2 d{other, other};
  EXPECT_EQ(bytes(c), bytes(portable::load2(some)));
  EXPECT_EQ(bytes(simd::lesser(c, d)), bytes(portable::lesser(c, d)));
  EXPECT_EQ(bytes(simd::greater(c, d)), bytes(portable::greater(c, d)));
}

SKEIN_WIDE void compare_wide(const double* some, double other) {
  const Doubles4 a = simd::load4(some);
  const Doubles4 b = simd::doubles4(other);
  EXPECT_EQ(bytes(a), bytes(portable::load4(some)));
  EXPECT_EQ(bytes(b), bytes(portable::doubles4(other)));
  EXPECT_EQ(bytes(simd::lesser(a, b)), bytes(portable::lesser(a, b)));
  EXPECT_EQ(bytes(simd::greater(a, b)), bytes(portable::greater(a, b)));
  const unsigned lanes = simd::lanes_not_above(a, b);
  EXPECT_EQ(lanes, portable::lanes_not_above(a, b));
  for (unsigned count = 0; count <= 4; ++count)
    EXPECT_EQ(simd::low_bits(lanes, count), portable::low_bits(lanes, count));

  std::array<double, 4> ours{};
  std::array<double, 4> portables{};
  simd::store4(ours.data(), a);
  portable::store4(portables.data(), a);
  EXPECT_EQ(bytes(ours), bytes(portables));
}

TEST(Simd, GivesThePortableFormsBits) {
  for (size_t first = 0; first + 4 <= kAwkward.size(); ++first) {
    for (const double other : kAwkward) {
      compare_narrow(&kAwkward[first], other);
      if (has_wide_vectors()) compare_wide(&kAwkward[first], other);
    }
  }
}

}  // namespace
}  // namespace skein::platform
