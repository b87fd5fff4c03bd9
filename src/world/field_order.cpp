// A radix sort, from the lowest digit up. It passes over the digits in which all keys agree, and so takes a few passes
// for small whole numbers.
#include "world/field_order.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "platform/assert.h"

namespace skein::world {
namespace {

constexpr int kKeyBits = std::numeric_limits<uint64_t>::digits;
constexpr int kDigitBits = 11;
constexpr uint64_t kDigitMask = (uint64_t{1} << kDigitBits) - 1;

// Bits that are in the order of the numbers. A double's own are so only in size, and put the negative last.
uint64_t key_of(double value) {
  constexpr uint64_t kSign = uint64_t{1} << (kKeyBits - 1);
  if (std::isnan(value)) return std::numeric_limits<uint64_t>::max();
  const auto size = std::bit_cast<uint64_t>(std::abs(value));
  return value < 0 ? kSign - size : kSign + size;
}

}  // namespace

void FieldOrder::sort_by_digit(int shift, const StopFlag& stop) {
  const auto digit_of = [shift](const Entry& entry) { return (entry.key >> shift) & kDigitMask; };
  std::array<uint32_t, kDigitMask + 1> places{};
  stop.for_each(entries_, [&](const Entry& entry) { ++places[digit_of(entry)]; });
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  stop.for_each(entries_, [&](const Entry& entry) {
    uint32_t& place = places[digit_of(entry)];
    spare_[place] = entry;
    ++place;
  });
  entries_.swap(spare_);
}

void FieldOrder::sort(std::span<int32_t> rows, const Column& column, const StopFlag& stop) {
  SKEIN_ASSERT(column.stride == 1);
  entries_.clear();
  spare_.resize(rows.size());
  uint64_t differing_bits = 0;
  stop.for_each(rows, [&](int32_t row) {
    entries_.push_back({key_of(column.get(row)), row});
    differing_bits |= entries_.back().key ^ entries_.front().key;
  });

  for (int shift = 0; shift < kKeyBits; shift += kDigitBits)
    if (((differing_bits >> shift) & kDigitMask) != 0) sort_by_digit(shift, stop);
  std::ranges::transform(entries_, rows.begin(), &Entry::row);
}

}  // namespace skein::world
