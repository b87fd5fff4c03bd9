#include "maths_arguments.h"

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include "big_number.h"

namespace skein {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr size_t kWidest = 8;
constexpr int kDoubleBits = 53;

// Each statement draws once at most, since the order of a call's arguments is the compiler's choice.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  int whole(int low, int high) { return low + int(random_() % uint64_t(high - low + 1)); }
  double between(double low, double high) { return low + (high - low) * (double(random_() >> 11) * 0x1p-53); }
  double either_sign(double x) { return whole(0, 1) == 0 ? x : -x; }
  double any() { return std::bit_cast<double>(random_()); }

  /// Positive, with an exponent between these.
  double sized(int low, int high) {
    const double fraction = between(1, 2);
    return std::ldexp(fraction, whole(low, high));
  }

  /// Off by anything from nothing to an eighth.
  double near(double x) { return x + x * either_sign(sized(-56, -4)); }

  template <size_t kCount>
  double near_one_of(const std::array<double, kCount>& places) {
    return near(places[whole(0, kCount - 1)]);
  }

 private:
  std::mt19937_64 random_;
};

double angle(Dice& dice) {
  switch (dice.whole(0, 4)) {
    case 0: return dice.between(0, 7);
    case 1: return dice.sized(-30, 60);
    case 2: return dice.near(dice.whole(1, 16) * (pi / 4));
    case 3: return std::floor(dice.sized(0, 52)) * (pi / 4);
    default: return dice.near_one_of(std::array{0x1p25, 0x1p25 * pi / 2, 0x1p50});
  }
}

double sine(Dice& dice) {
  switch (dice.whole(0, 2)) {
    case 0: return dice.between(0, 1);
    case 1: return dice.sized(-60, -1);
    default: return dice.near_one_of(std::array{0.5, 0.8414709848078965, 0.5403023058681398, 1.0});
  }
}

double slope(Dice& dice) {
  switch (dice.whole(0, 2)) {
    case 0: return dice.between(0, 3);
    case 1: return dice.sized(-70, 70);
    default: return dice.near_one_of(std::array{0.5, 0.5463024898437905, 1.0, 2.0});
  }
}

double exponent(Dice& dice) {
  switch (dice.whole(0, 5)) {
    case 0: return dice.between(0, 2);
    case 1: return dice.between(0, 750);
    case 2: return dice.sized(-60, 11);
    case 3: return dice.near(dice.whole(1, 8) * (ln2 / 2));
    case 4: return dice.near(dice.whole(1, 2150) * (ln2 / 2));
    default: return dice.near_one_of(std::array{40.0, 1022 * ln2, 1024 * ln2, 1025 * ln2, 1075 * ln2});
  }
}

double positive(Dice& dice) {
  switch (dice.whole(0, 4)) {
    case 0: return dice.between(0.5, 2);
    case 1: return dice.sized(-1074, 1023);
    case 2: return dice.sized(-1074, -1020);
    case 3: return dice.between(0, 100);
    default: return dice.near_one_of(std::array{0.841, 1.0, 1.189, 181.0 / 128, 1.682, 2.0});
  }
}

std::array<double, 2> sides(Dice& dice) {
  const double across = dice.either_sign(dice.whole(0, 1) == 0 ? dice.sized(-1074, 1023) : dice.between(0, 10));
  const double ratio = dice.whole(0, 7) == 0 ? dice.sized(-1074, -1000) : slope(dice);
  return {dice.either_sign(across * ratio), across};
}

// The power is mostly chosen to bring the result anywhere in range, which is hardest for a base near 1.
std::array<double, 2> base_and_power(Dice& dice) {
  const double base = positive(dice);
  BigNumber logarithm(kDoubleBits, base);
  mpfr_log(logarithm, logarithm, MPFR_RNDN);
  const double power = dice.either_sign(exponent(dice)) / logarithm.nearest();
  switch (dice.whole(0, 5)) {
    case 0: return {-base, std::floor(power)};
    case 1: return {dice.either_sign(base), dice.whole(-12, 12) / 2.0};
    case 2: return {double(dice.whole(-20, 20)), double(dice.whole(-30, 30))};
    default: return {base, power};
  }
}

std::array<double, 2> hard_arguments(std::string_view name, Dice& dice) {
  if (name == "pow") return base_and_power(dice);
  if (name == "atan2") return sides(dice);
  if (name.starts_with("log")) return {positive(dice)};
  if (name == "atan") return {dice.either_sign(slope(dice))};
  if (name == "asin" || name == "acos") return {dice.either_sign(sine(dice))};
  if (name == "exp" || name.ends_with('h')) return {dice.either_sign(exponent(dice))};
  return {dice.either_sign(angle(dice))};
}

void add(MathsArguments& arguments, double first, double second) {
  arguments.first.push_back(first);
  arguments.second.push_back(second);
}

void fill_last_vector(MathsArguments& arguments) {
  while (arguments.first.size() % kWidest != 0) add(arguments, 1, 1);
}

}  // namespace

MathsArguments random_arguments(std::string_view name, uint64_t seed, size_t count) {
  Dice dice(seed);
  MathsArguments arguments;
  while (arguments.first.size() < count) {
    const auto [first, second] =
        dice.whole(0, 9) == 0 ? std::array{dice.any(), dice.any()} : hard_arguments(name, dice);
    add(arguments, first, second);
  }
  return arguments;
}

MathsArguments special_arguments() {
  constexpr double kFullNan = std::bit_cast<double>(~uint64_t{0});
  const std::vector<double> centres{0,      DBL_TRUE_MIN, DBL_MIN, 0x1p-400, 0x1p-26, 0.5,    1,       2,
                                    3,      10,           1023,    1074,     1400,    0x1p25, 0x1p50,  0x1p52,
                                    0x1p53, 0x1p56,       0x1p64,  0x1p400,  pi / 2,  pi,     DBL_MAX, 1024 * ln2};
  std::vector<double> numbers{NAN, kFullNan, std::numeric_limits<double>::signaling_NaN()};
  for (const double centre : centres) {
    for (const double number : {std::nextafter(centre, 0), centre, std::nextafter(centre, INFINITY)})
      numbers.insert(numbers.end(), {number, -number});
  }
  MathsArguments arguments;
  for (const double second : numbers) {
    for (const double first : numbers) add(arguments, first, second);
  }
  fill_last_vector(arguments);
  return arguments;
}

// m 2^e is near a multiple of pi / 2 when m is the denominator of a convergent of the continued fraction of
// 2^e 2 / pi. The last few that a double can hold are kept.
MathsArguments nearly_right_angles() {
  constexpr int kBits = 1400;
  MathsArguments arguments;
  for (int power = -kDoubleBits; power <= DBL_MAX_EXP - kDoubleBits; ++power) {
    BigNumber rest(kBits);
    BigNumber whole(kBits);
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_d_div(rest, std::ldexp(2, power), rest, MPFR_RNDN);
    mpfr_frac(rest, rest, MPFR_RNDN);
    double before = 0;
    double denominator = 1;
    while (denominator < 0x1p53) {
      if (denominator > 0x1p48) add(arguments, std::ldexp(denominator, power), 0);
      mpfr_d_div(rest, 1, rest, MPFR_RNDN);
      mpfr_modf(whole, rest, rest, MPFR_RNDN);
      before = std::exchange(denominator, whole.nearest() * denominator + before);
    }
  }
  fill_last_vector(arguments);
  return arguments;
}

}  // namespace skein
