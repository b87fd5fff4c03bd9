// How a sum comes out the same in any order.
//
// Adding doubles rounds at each step, so the order would show. Here the whole range of doubles is cut, at fixed binary
// places, into bins of 40 bits. A value is split into its parts in each bin, and the parts are added up as integers,
// which is exact. Only the three highest bins that any value reaches are kept, so the sum is good to about 80 bits
// below its largest term. It is rounded once it is whole.
//
// A value's part in a bin depends on that value alone. Each piece of the column fills the three highest bins of its
// own values, so it has filled, or has nothing in, the three highest of all. How the column is cut cannot show.
// (Demmel and Nguyen, "Parallel reproducible summation", 2015.)
#include "world/reduce.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "platform/assert.h"
#include "platform/vectorised.h"
#include "world/parallel.h"
#include "world/wide_rounding.h"

namespace skein::world {
namespace {

constexpr size_t kPiece = 2048;      // Stays in the first cache between the two passes over it.
constexpr int kBinBits = 40;         // 2^52 holds kPiece parts of this size.
constexpr int kLowestPlace = -1074;  // Of the last bit of the smallest double.
constexpr int kHighestPlace = 1023;
constexpr int kFractionBits = 52;
constexpr int kKeptBins = 3;

using Parts = std::array<int64_t, kKeptBins>;  // The highest bin first.

// Turns a double's bits into an integer that sorts as the double does, and back. NaNs come beyond the infinities.
int64_t sortable(int64_t bits) {
  const uint64_t ones_if_negative = bits >> 63;
  return bits ^ int64_t(ones_if_negative >> 1);
}

double from_sortable(int64_t key) { return std::bit_cast<double>(sortable(key)); }

int place_of(int bin) { return kLowestPlace + bin * kBinBits; }

SKEIN_VECTORISED std::array<int64_t, 2> extremes(const double* values, size_t count) {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (size_t i = 0; i < count; ++i) {
    const int64_t key = sortable(std::bit_cast<int64_t>(values[i]));
    least = key < least ? key : least;
    greatest = key > greatest ? key : greatest;
  }
  return {least, greatest};
}

// A bin's rounder is a number whose last bit is at the bin's place. Adding it to a value rounds the value to a multiple
// of that bit, and leaves the multiple in the sum's low bits. What the rounding left over goes on to the next bin.
SKEIN_VECTORISED Parts add_parts(const double* values, size_t count, double scale,
                                 std::array<double, kKeptBins> rounders) {
  uint64_t high = 0;
  uint64_t middle = 0;
  uint64_t low = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = values[i] * scale;
    const double first = value + rounders[0];
    const double after_first = value - (first - rounders[0]);
    const double second = after_first + rounders[1];
    const double after_second = after_first - (second - rounders[1]);
    const double third = after_second + rounders[2];
    high += std::bit_cast<uint64_t>(first);
    middle += std::bit_cast<uint64_t>(second);
    low += std::bit_cast<uint64_t>(third);
  }
  const auto less_rounders = [&](uint64_t sum, size_t i) {
    return int64_t(sum - count * std::bit_cast<uint64_t>(rounders[i]));
  };
  return {less_rounders(high, 0), less_rounders(middle, 1), less_rounders(low, 2)};
}

// The bin whose upper neighbour gets no part of `largest`, even by rounding.
int top_bin_for(double largest) {
  constexpr int kHeadroomBits = 2;
  return std::max(kKeptBins - 1, (std::ilogb(largest) + kHeadroomBits - kLowestPlace) / kBinBits);
}

Parts parts_of(std::span<const double> values, int top_bin) {
  // The highest bins' rounders would be infinite, so there everything is scaled down.
  constexpr int kHighPlace = 900;
  constexpr int kScaledDownBits = 200;
  const int shift = place_of(top_bin) > kHighPlace ? kScaledDownBits : 0;
  // With 1.5, a part of either sign leaves the rounder's exponent alone.
  const auto rounder = [&](int below) { return std::ldexp(1.5, place_of(top_bin - below) + kFractionBits - shift); };
  const double scale = shift == 0 ? 1 : std::ldexp(1.0, -shift);
  return add_parts(values.data(), values.size(), scale, {rounder(0), rounder(1), rounder(2)});
}

// Any number of threads may add to it.
class Totals {
 public:
  explicit Totals(Reduction reduction) : reduction_(reduction) {}

  void add(std::span<const double> values) {
    SKEIN_ASSERT(values.size() <= kPiece);
    if (values.empty()) return;
    const auto [least, greatest] = extremes(values.data(), values.size());
    const double low = from_sortable(least);
    const double high = from_sortable(greatest);
    const double largest = std::max(std::abs(low), std::abs(high));
    int top_bin = kKeptBins - 1;
    Parts parts{};
    if (reduction_ == Reduction::sum && std::isfinite(low) && std::isfinite(high) && largest > 0) {
      top_bin = top_bin_for(largest);
      parts = parts_of(values, top_bin);
    }

    const std::scoped_lock lock(mutex_);
    for (int below = 0; below < kKeptBins; ++below) bins_[top_bin - below] += parts[below];
    top_bin_ = std::max(top_bin_, top_bin);
    least_ = std::min(least_, least);
    greatest_ = std::max(greatest_, greatest);
  }

  [[nodiscard]] double result() const {
    if (least_ > greatest_) return 0;
    const double low = from_sortable(least_);
    const double high = from_sortable(greatest_);
    if (std::isnan(low) || std::isnan(high)) return NAN;
    if (reduction_ == Reduction::min) return low + 0.0;  // Makes -0 into 0.
    if (reduction_ == Reduction::max) return high + 0.0;
    if (std::isinf(low) || std::isinf(high)) return low + high;

    const __int128 upper_two = bins_[top_bin_] * (__int128{1} << kBinBits) + bins_[top_bin_ - 1];
    return std::ldexp(round_wide(upper_two, kBinBits, bins_[top_bin_ - 2]), place_of(top_bin_ - 2));
  }

 private:
  static constexpr int kBins = (kHighestPlace - kLowestPlace) / kBinBits + 2;

  const Reduction reduction_;
  std::mutex mutex_;
  std::array<__int128, kBins> bins_{};
  int top_bin_ = kKeptBins - 1;
  int64_t least_ = INT64_MAX;
  int64_t greatest_ = INT64_MIN;
};

template <class T>
SKEIN_VECTORISED int64_t add_integers(const T* values, size_t count) {
  int64_t sum = 0;
  for (size_t i = 0; i < count; ++i) sum += values[i];
  return sum;
}

template <class T>
double sum_of_integers(const T* values, size_t count) {
  std::atomic<int64_t> sum{0};
  for_pieces(count, kPiece * 32, [&](size_t begin, size_t end) { sum += add_integers(values + begin, end - begin); });
  return double(sum);
}

// Adds the living among no more than kPiece rows.
void add_rows(Totals& totals, const Kind& kind, const Column& column, size_t begin, size_t end) {
  if (kind.state.dying == 0 && column.storage == Storage::f64) {
    totals.add({column.as<double>() + begin, end - begin});
    return;
  }
  std::array<double, kPiece> living;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  size_t count = 0;
  column.visit([&](auto* data) {
    for (size_t row = begin; row < end; ++row) {
      living[count] = data[row];  // Always store: a branch here would mispredict.
      count += kind.is_dead(int32_t(row)) ? 0 : 1;
    }
  });
  totals.add({living.data(), count});
}

}  // namespace

double reduce(const Kind& kind, const Column& column, Reduction reduction) {
  if (reduction == Reduction::sum && kind.state.dying == 0) {
    if (column.storage == Storage::i32) return sum_of_integers(column.as<int32_t>(), kind.count());
    if (column.storage == Storage::u8) return sum_of_integers(column.as<uint8_t>(), kind.count());
  }
  Totals totals(reduction);
  for_pieces(kind.count(), kPiece * 8, [&](size_t first, size_t last) {
    for (size_t begin = first; begin < last; begin += kPiece)
      add_rows(totals, kind, column, begin, std::min(begin + kPiece, last));
  });
  return totals.result();
}

}  // namespace skein::world
