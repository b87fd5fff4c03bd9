#include "world/reduce.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/maths.h"
#include "world/parallel.h"

namespace skein::world {
namespace {

constexpr size_t kPiece = 2048;  // Stays in the first cache between the two passes over it.
constexpr int kBinBits = 40;     // 2^52 holds kPiece parts of this size.
constexpr int kLowestBin = -1074;

// An integer that sorts as the double does. NaNs come beyond the infinities.
int64_t sortable(int64_t bits) { return bits ^ int64_t(uint64_t(bits >> 63) >> 1); }

SKEIN_VECTORISED std::array<int64_t, 2> extremes(const double* values, size_t count) {
  int64_t least = INT64_MAX, greatest = INT64_MIN;
  for (size_t i = 0; i < count; ++i) {
    const int64_t key = sortable(std::bit_cast<int64_t>(values[i]));
    least = key < least ? key : least;
    greatest = key > greatest ? key : greatest;
  }
  return {least, greatest};
}

// Cuts each value at three fixed binary places, and adds up the parts as integers. Adding `magic` rounds to a
// multiple of its last bit, and leaves that multiple in the low bits.
SKEIN_VECTORISED std::array<int64_t, 3> add_parts(const double* values, size_t count, double scale,
                                                  std::array<double, 3> magic) {
  uint64_t high = 0, middle = 0, low = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = values[i] * scale, first = value + magic[0], rest = value - (first - magic[0]);
    const double second = rest + magic[1], third = (rest - (second - magic[1])) + magic[2];
    high += std::bit_cast<uint64_t>(first), middle += std::bit_cast<uint64_t>(second),
        low += std::bit_cast<uint64_t>(third);
  }
  const auto less_magic = [&](uint64_t sum, size_t i) {
    return int64_t(sum - count * std::bit_cast<uint64_t>(magic[i]));
  };
  return {less_magic(high, 0), less_magic(middle, 1), less_magic(low, 2)};
}

template <class T>
SKEIN_VECTORISED int64_t add_integers(const T* values, size_t count) {
  int64_t sum = 0;
  for (size_t i = 0; i < count; ++i) sum += values[i];
  return sum;
}

// Bins stand at fixed places, so a value's part in a bin is the same whatever it is added with. Each piece fills its
// three highest; the sum uses the three highest of all, which every piece has filled or has nothing in.
struct Totals {
  static constexpr int kBins = 2100 / kBinBits + 2;
  std::array<__int128, kBins> bins{};
  int top = 2;
  int64_t least = INT64_MAX, greatest = INT64_MIN;

  static double number(int64_t key) { return std::bit_cast<double>(sortable(key)); }
  static int place(int bin) { return kLowestBin + bin * kBinBits; }

  void add(std::span<const double> values, bool summing, std::mutex& mutex) {
    if (values.empty()) return;
    const auto [low, high] = extremes(values.data(), values.size());
    const double largest = std::max(std::abs(number(low)), std::abs(number(high)));
    int bin = 2;
    std::array<int64_t, 3> parts{};
    if (summing && std::isfinite(number(low)) && std::isfinite(number(high)) && largest > 0) {
      bin = std::max(bin, (std::ilogb(largest) + 2 - kLowestBin) / kBinBits);
      const int shift = place(bin) > 900 ? 200 : 0;  // Keeps the magic numbers finite.
      const auto magic = [&](int below) { return std::ldexp(1.5, place(bin - below) + 52 - shift); };
      parts = add_parts(values.data(), values.size(), shift == 0 ? 1 : 0x1p-200, {magic(0), magic(1), magic(2)});
    }
    const std::scoped_lock lock(mutex);
    for (int below = 0; below < 3; ++below) bins[bin - below] += parts[below];
    top = std::max(top, bin);
    least = std::min(least, low);
    greatest = std::max(greatest, high);
  }

  [[nodiscard]] double result(Reduction reduction) const {
    const double low = number(least), high = number(greatest);
    if (least > greatest) return 0;
    if (std::isnan(low) || std::isnan(high)) return NAN;
    if (reduction != Reduction::sum) return (reduction == Reduction::min ? low : high) + 0.0;
    if (std::isinf(low) || std::isinf(high)) return low + high;
    const __int128 upper = bins[top] * (__int128{1} << kBinBits) + bins[top - 1];
    const __float128 whole = __float128(upper) * __float128(int64_t{1} << kBinBits) + __float128(bins[top - 2]);
    return std::ldexp(double(whole), place(top - 2));
  }
};

}  // namespace

double reduce(const Kind& kind, const Column& column, Reduction reduction) {
  constexpr size_t kPiecesTogether = 8;
  const bool summing = reduction == Reduction::sum, all_alive = kind.state.dying == 0;
  if (summing && all_alive && column.storage >= Storage::i32) {
    std::atomic<int64_t> sum{0};
    for_pieces(kind.count(), kPiece * 32, [&](size_t begin, size_t end) {
      sum += column.storage == Storage::i32 ? add_integers(column.as<int32_t>() + begin, end - begin)
                                            : add_integers(column.as<uint8_t>() + begin, end - begin);
    });
    return double(sum);
  }
  Totals totals;
  std::mutex mutex;
  for_pieces(kind.count(), kPiece * kPiecesTogether, [&](size_t first, size_t last) {
    std::array<double, kPiece> living;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
    for (size_t begin = first; begin < last; begin += kPiece) {
      const size_t end = std::min(begin + kPiece, last);
      if (all_alive && column.storage == Storage::f64) {
        totals.add({column.as<double>() + begin, end - begin}, summing, mutex);
        continue;
      }
      size_t count = 0;
      column.visit([&](auto* data) {
        for (size_t row = begin; row < end; count += kind.is_dead(int32_t(row++)) ? 0 : 1) living[count] = data[row];
      });
      totals.add({living.data(), count}, summing, mutex);
    }
  });
  return totals.result(reduction);
}

}  // namespace skein::world
