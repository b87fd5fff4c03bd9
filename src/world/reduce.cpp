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
#include "world/binned.h"
#include "world/parallel.h"
#include "world/wide_rounding.h"

namespace skein::world {
namespace {

using namespace binned;

// It stays in the first cache between the two passes over it, and 2^52 holds so many parts.
constexpr size_t kPiece = 2048;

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

SKEIN_VECTORISED Parts add_parts(const double* values, size_t count, Splitter splitter) {
  uint64_t high = 0;
  uint64_t middle = 0;
  uint64_t low = 0;
  for (size_t i = 0; i < count; ++i) {
    const std::array<uint64_t, kKeptBins> rounded = splitter.split(values[i]);
    high += rounded[0];
    middle += rounded[1];
    low += rounded[2];
  }
  return splitter.parts_of({high, middle, low}, count);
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
    Tally tally{.least = least, .greatest = greatest};
    if (reduction_ == Reduction::sum && std::isfinite(low) && std::isfinite(high)) {
      tally.top_bin = top_bin_for(largest);
      tally.parts = add_parts(values.data(), values.size(), Splitter(tally.top_bin));
    }
    add(tally);
  }

  void add(const Tally& tally) {
    const std::scoped_lock lock(mutex_);
    for (int below = 0; below < kKeptBins; ++below) bins_[tally.top_bin - below] += tally.parts[below];
    top_bin_ = std::max(top_bin_, tally.top_bin);
    least_ = std::min(least_, tally.least);
    greatest_ = std::max(greatest_, tally.greatest);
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

double reduce(std::span<const binned::Tally> tallies, Reduction reduction) {
  Totals totals(reduction);
  for (const Tally& tally : tallies) totals.add(tally);
  return totals.result();
}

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
