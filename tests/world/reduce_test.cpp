#include "world/reduce.h"

#include <bit>
#include <cfloat>
#include <cmath>

#include "properties.h"
#include "split_threads.h"
#include "world/wide_rounding.h"
#include "world/world.h"

namespace skein::world {
namespace {

using namespace properties;
using protocol::Element;

// The reduction of a column of these values, in which dead agents stand among them if there is a `corpse`.
double reduced(const std::vector<double>& values, Reduction reduction, std::optional<double> corpse = {},
               Element element = Element::f64) {
  World world;
  Kind& kind = world.add_kind({});
  Column& column = world.add_field(kind, {.element = element}, std::array{corpse.value_or(0)}).columns[0];
  RC_ASSERT(kind.make_room(2.0 * double(values.size())) == Kind::Growth::fine);
  for (const double value : values) {
    if (corpse) kind.kill(kind.append());
    column.set(kind.append(), value);
  }
  return reduce(kind, column, reduction);
}

int any_count() { return pick_from({1, 2, 9, 100, 2049, 5000}); }

RC_GTEST_PROP(Sum, HasTheSameBitsInAnyOrderAndOnAnyThreads, ()) {
  Dice dice;
  const int lowest = pick_from({-1074, -1000, -30, 0, 900});
  const int range = std::min(pick_from({1, 45, 130, 2100}), 1010 - lowest);
  std::vector<double> values(any_count());
  for (double& value : values) value = std::ldexp(dice.fraction() - 0.5, lowest + dice.below(range));
  const auto expected = std::bit_cast<uint64_t>(reduced(values, Reduction::sum));

  // Sorted by size, the pieces have the most different highest bins.
  std::ranges::sort(values, {}, [](double value) { return std::abs(value); });
  on_threads(pick(1, 3), [&] { RC_ASSERT(std::bit_cast<uint64_t>(reduced(values, Reduction::sum)) == expected); });
  RC_ASSERT(std::bit_cast<uint64_t>(reduced(values, Reduction::sum, NAN)) == expected);
}

RC_GTEST_PROP(Sum, IsExactThenRoundedWhereTheValuesSpanSeventyBits, ()) {
  Dice dice;
  const int place = pick(-1000, 930);
  std::vector<double> values(any_count());
  __int128 exact = 0;
  for (double& value : values) {
    const int64_t digits = int64_t(dice.bits()) >> 11;
    const int shift = dice.below(18);
    value = std::ldexp(double(digits), place + shift);
    exact += __int128{digits} * (1 << shift);
  }
  RC_ASSERT(reduced(values, Reduction::sum) == std::ldexp(double(exact), place));
}

RC_GTEST_PROP(Reduce, AgreesWithALoopInEveryKindOfColumn, ()) {
  Dice dice;
  const Element element = pick_from({Element::f64, Element::f32, Element::i32, Element::u8});
  const std::optional<double> corpse = pick_from<std::optional<double>>({std::nullopt, 255});
  std::vector<double> values(any_count());
  double sum = 0;
  for (double& value : values) {
    value = element == Element::u8 ? dice.below(200) : dice.below(2'000'000) - 1'000'000;
    sum += value;
  }
  on_threads(pick(1, 2), [&] {
    RC_ASSERT(reduced(values, Reduction::sum, corpse, element) == sum);
    RC_ASSERT(reduced(values, Reduction::min, corpse, element) == std::ranges::min(values));
    RC_ASSERT(reduced(values, Reduction::max, corpse, element) == std::ranges::max(values));
  });
}

TEST(Reduce, HandlesTheEndsOfTheDoubles) {
  EXPECT_EQ(reduced({}, Reduction::sum), 0);
  EXPECT_EQ(reduced({1e16, 1, -1e16}, Reduction::sum), 1);
  EXPECT_EQ(reduced({DBL_MAX, DBL_MAX, -DBL_MAX}, Reduction::sum), DBL_MAX);
  EXPECT_EQ(reduced({DBL_MAX, DBL_MAX}, Reduction::sum), HUGE_VAL);
  EXPECT_EQ(reduced({DBL_TRUE_MIN, DBL_TRUE_MIN}, Reduction::sum), 2 * DBL_TRUE_MIN);
  EXPECT_EQ(reduced({1, -HUGE_VAL}, Reduction::sum), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(reduced({HUGE_VAL, -HUGE_VAL}, Reduction::sum)));
  for (const Reduction reduction : {Reduction::sum, Reduction::min, Reduction::max}) {
    EXPECT_TRUE(std::isnan(reduced({1, NAN, 2}, reduction)));
    EXPECT_TRUE(std::isnan(reduced({1, -NAN, 2}, reduction)));
    EXPECT_FALSE(std::signbit(reduced({-0.0}, reduction)));
  }
}

TEST(RoundWide, RoundsTwice) {
  const __int128 tie = (__int128{1} << 100) + (__int128{1} << 47);  // Halfway between two doubles.
  EXPECT_EQ(round_wide(tie, 40, 1), 0x1p140);                       // The first rounding loses what breaks the tie.
  EXPECT_EQ(round_wide(tie, 40, __int128{1} << 28), 0x1p140 + 0x1p88);
}

#ifdef __SIZEOF_FLOAT128__
RC_GTEST_PROP(RoundWide, GivesTheBitsOfQuadruplePrecision, ()) {
  Dice dice;
  // With few bits set, ties and near ties are common.
  const auto sparse = [&](int width) {
    __int128 number = 0;
    for (int left = dice.below(5); left > 0; --left)
      number += dice.one_of({-1, 1}) * (__int128{1} << dice.below(width));
    return number;
  };
  for (int i = 0; i < 2000; ++i) {
    const int top = 54 + dice.below(54);
    const __int128 tie = (__int128{1} << top) + dice.one_of({1, 3}) * (__int128{1} << (top - 53));
    const __int128 high = dice.one_of({tie, -tie, sparse(107)});
    const __int128 low = sparse(dice.one_of({36, 67}));
    const __float128 whole = __float128(high) * __float128(int64_t{1} << 40) + __float128(low);
    RC_ASSERT(std::bit_cast<uint64_t>(round_wide(high, 40, low)) == std::bit_cast<uint64_t>(double(whole)));
  }
}
#endif

}  // namespace
}  // namespace skein::world
