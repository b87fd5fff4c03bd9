#include "device/steps.h"
#include "device/thread.h"

namespace skein::device {
namespace {

namespace binned = world::binned;

template <class T>
[[gnu::always_inline]] inline void gather_row(const GatherRows& step, int64_t row) {
  const int64_t old_first = int64_t{step.from[row]} * step.stride;
  for (int32_t item = 0; item < step.stride; ++item) {
    std::array<T, GatherRows::kMostColumns> held{};
#pragma unroll
    for (int i = 0; i < GatherRows::kMostColumns; ++i)
      if (step.old_columns[i] != nullptr) held[i] = static_cast<const T*>(step.old_columns[i])[old_first + item];
#pragma unroll
    for (int i = 0; i < GatherRows::kMostColumns; ++i)
      if (step.old_columns[i] != nullptr) static_cast<T*>(step.new_columns[i])[row * step.stride + item] = held[i];
  }
}

constexpr int kValuesTogether = 8;

// Only the first `count` are values. The rest are zeros, which add nothing.
[[gnu::always_inline]] inline void add_values(binned::Tally& tally, const std::array<double, kValuesTogether>& values,
                                              int count) {
  double largest = 0;
#pragma unroll
  for (int i = 0; i < kValuesTogether; ++i) {
    const int64_t key = binned::sortable(std::bit_cast<int64_t>(i < count ? values[i] : values[0]));
    tally.least = std::min(tally.least, key);
    tally.greatest = std::max(tally.greatest, key);
    largest = std::max(largest, std::abs(values[i]));
  }
  if (!std::isfinite(largest)) return;

  tally.raise_top_bin(binned::top_bin_for(largest));
  const binned::Splitter splitter(tally.top_bin);
  std::array<uint64_t, binned::kKeptBins> sums{};
#pragma unroll
  for (const double value : values) {
    const std::array<uint64_t, binned::kKeptBins> rounded = splitter.split(value);
    sums = {sums[0] + rounded[0], sums[1] + rounded[1], sums[2] + rounded[2]};
  }
  tally.add_parts(splitter.parts_of(sums, kValuesTogether));
}

// As the loop of queries/reductions.lua joins two values.
double joined(int32_t how, double a, double b) {
  if (how == int32_t(world::Reduction::min)) return std::isnan(b) || b < a ? b : a;
  if (how == int32_t(world::Reduction::max)) return std::isnan(b) || b > a ? b : a;
  return a + b;
}

}  // namespace

void GatherRows::run(int64_t row) const {
  if (element_bytes == sizeof(uint64_t)) return gather_row<uint64_t>(*this, row);
  if (element_bytes == sizeof(uint32_t)) return gather_row<uint32_t>(*this, row);
  gather_row<uint8_t>(*this, row);
}
SKEIN_STEP(GatherRows)

void FindChange::run(int64_t place) const {
  before.visit([&]<class T>(const T* old) {
    const double was = old[place];
    const double now = static_cast<const T*>(after)[place];
    const bool is_same = was == now || (std::isnan(was) && std::isnan(now));
    if (!is_same && report->any_changed == 0) set(report->any_changed);
  });
}
SKEIN_STEP(FindChange)

void TallyColumn::run(int64_t thread) const {
  binned::Tally tally;
  for (auto first = int32_t(thread); first < count; first += kValuesTogether * threads) {
    std::array<double, kValuesTogether> values{};
    int taken = 0;
    column.visit([&](const auto* data) {
#pragma unroll
      for (int i = 0; i < kValuesTogether; ++i) {
        const int32_t place = first + i * threads;
        values[i] = place < count ? double(data[place]) : 0;
        taken += place < count ? 1 : 0;
      }
    });
    add_values(tally, values, taken);
  }
  tallies[thread] = tally;
}
SKEIN_STEP(TallyColumn)

void AddTallies::run(int64_t thread) const {
  binned::Tally tally;
#pragma unroll 4
  for (int i = 0; i < kTalliesTogether; ++i) tally.add(from[thread * kTalliesTogether + i]);
  to[thread] = tally;
}
SKEIN_STEP(AddTallies)

void AddShares::run(int64_t thread) const {
  const int64_t first = thread * kTalliesTogether;
  Share sum = from[first];
  for (int64_t place = first + 1; place < std::min(first + kTalliesTogether, size); ++place) {
    const Share share = from[place];
    sum.total = {joined(how, sum.total[0], share.total[0]), sum.total[1] + share.total[1],
                 sum.total[2] + share.total[2]};
    sum.passed += share.passed;
    sum.threads += share.threads;
    sum.shapes |= share.shapes;
    sum.witness = std::max(sum.witness, share.witness);
    sum.is_rounded |= share.is_rounded;
  }
  to[thread] = sum;
}
SKEIN_STEP(AddShares)

}  // namespace skein::device
