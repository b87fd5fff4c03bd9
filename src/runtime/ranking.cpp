#include "runtime/ranking.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace skein::runtime {
namespace {

constexpr size_t kWord = 64, kMostWords = 512;

void sort_with_bits(std::span<int32_t> rows, size_t words) {
  std::array<uint64_t, kMostWords> present;  // NOLINT(*-member-init): filled below
  std::fill_n(present.begin(), words, 0);
  for (const uint32_t row : rows) present[row / kWord] |= uint64_t{1} << (row % kWord);
  int32_t* next = rows.data();
  for (size_t word = 0; word < words; ++word)
    for (uint64_t bits = present[word]; bits != 0; bits &= bits - 1)
      *next++ = int32_t(word * kWord + std::countr_zero(bits));
}

}  // namespace

void Ranking::rank() {
  using Four = int32_t __attribute__((vector_size(16)));
  constexpr size_t kTogether = 12;
  static_assert(kFewToRank % kTogether == 0);
  for (size_t first = 0; first < count_; first += kTogether) {
    std::array<Four, 3> keys, below{};  // NOLINT(*-member-init): lanes past the count get ranks that nobody reads
    std::memcpy(keys.data(), &keys_[first], sizeof keys);
    for (const int32_t other : std::span(keys_.data(), count_))
      below = {below[0] - (other < keys[0]), below[1] - (other < keys[1]), below[2] - (other < keys[2])};
    std::memcpy(&ranks_[first], below.data(), sizeof below);
  }
}

bool Ranking::has_ties() const {
  return 2 * std::accumulate(ranks_.begin(), ranks_.begin() + count_, size_t{0}) + count_ != count_ * count_;
}

void sort_by_id(const world::Kind& kind, std::span<int32_t> rows) {
  if (rows.size() < 2) return;
  const bool in_order = kind.state.in_id_order != 0;
  if (rows.size() <= kFewToRank && kind.next_id <= INT32_MAX)
    return Ranking(rows.size(), [&](size_t i) { return in_order ? rows[i] : int32_t(kind.id(rows[i])); }).arrange(rows);
  if (const size_t words = kind.count() / kWord + 1; in_order && words <= kMostWords)
    return sort_with_bits(rows, words);
  std::ranges::sort(rows, {}, [&](int32_t row) { return kind.id(row); });
}

}  // namespace skein::runtime
