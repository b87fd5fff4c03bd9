#include "engine/tick_histogram.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace skein::engine {

constexpr auto kRelaxed = std::memory_order_relaxed;

void TickHistogram::add(std::chrono::nanoseconds duration) {
  const auto ns = static_cast<uint64_t>(std::max<int64_t>(duration.count(), 0));
  const uint64_t dropped_bits = std::max<uint64_t>(std::bit_width(ns), kFineBits + 1) - (kFineBits + 1);
  const uint64_t bucket = (dropped_bits << kFineBits) + (ns >> dropped_bits);
  std::atomic<uint64_t>& count = counts_[bucket];
  // With one writer, a load and a store do without the locked add.
  count.store(count.load(kRelaxed) + 1, kRelaxed);
  if (ns > longest_.load(kRelaxed)) longest_.store(ns, kRelaxed);
}

protocol::TickTimes TickHistogram::times() const {
  std::vector<uint64_t> up_to(counts_.begin(), counts_.end());
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
  const uint64_t total = up_to.back();
  const uint64_t longest = longest_.load(kRelaxed);
  const auto ms = [](uint64_t ns) { return static_cast<double>(ns) / 1e6; };
  const auto percentile = [&](uint64_t percent) {
    const uint64_t rank = (total * percent + 99) / 100;  // Rounded up.
    if (rank == total) return ms(longest);
    const auto bucket = static_cast<uint64_t>(std::ranges::lower_bound(up_to, rank) - up_to.begin());
    const uint64_t dropped_bits = std::max<uint64_t>(bucket >> kFineBits, 1) - 1;
    const uint64_t lowest = (bucket - (dropped_bits << kFineBits)) << dropped_bits;
    const uint64_t width = uint64_t{1} << dropped_bits;
    return ms(std::min(longest, lowest + width / 2));
  };
  return {.p50 = percentile(50), .p95 = percentile(95), .p99 = percentile(99), .max = ms(longest)};
}

}  // namespace skein::engine
