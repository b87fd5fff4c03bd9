#include "runtime/ranking.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "space/stoppable_order.h"

namespace skein::runtime {
namespace {

constexpr size_t kWordBits = 64;
constexpr size_t kMostWords = 512;

// Sets a bit for each row, and reads the bits back in order.
void sort_with_bits(std::span<int32_t> rows, size_t words) {
  std::array<uint64_t, kMostWords> present;  // NOLINT(*-member-init): filled below
  std::fill_n(present.begin(), words, 0);
  for (const uint32_t row : rows) present[row / kWordBits] |= uint64_t{1} << (row % kWordBits);

  int32_t* next = rows.data();
  for (size_t word = 0; word < words; ++word) {
    for (uint64_t bits = present[word]; bits != 0; bits &= bits - 1) {
      *next = int32_t(word * kWordBits + std::countr_zero(bits));
      ++next;
    }
  }
  SKEIN_ASSERT(next == rows.data() + rows.size());
}

}  // namespace

// Ranks twelve keys at a time, in three vectors. A comparison of vectors gives -1 where it is true.
void Ranking::rank() {
  using Four = int32_t __attribute__((vector_size(16)));
  constexpr size_t kTogether = 12;
  static_assert(kFewToRank % kTogether == 0);
  for (size_t first = 0; first < count_; first += kTogether) {
    std::array<Four, 3> keys;  // NOLINT(*-member-init): lanes past the count get ranks that nobody reads
    std::memcpy(keys.data(), &keys_[first], sizeof keys);
    std::array<Four, 3> below{};
    for (const int32_t other : std::span(keys_.data(), count_)) {
      below[0] -= other < keys[0];
      below[1] -= other < keys[1];
      below[2] -= other < keys[2];
    }
    std::memcpy(&ranks_[first], below.data(), sizeof below);
  }
}

// Without ties the ranks are 0 to count - 1. Keys that tie share the lowest of their ranks, which makes the sum less.
bool Ranking::has_ties() const {
  const size_t sum = std::accumulate(ranks_.begin(), ranks_.begin() + count_, size_t{0});
  return 2 * sum + count_ != count_ * count_;
}

void sort_by_id(const world::Kind& kind, std::span<int32_t> rows, const world::StopFlag& stop) {
  if (rows.size() < 2) return;
  const bool rows_in_id_order = kind.state.in_id_order != 0;
  const size_t words = kind.count() / kWordBits + 1;
  if (rows.size() <= kFewToRank && kind.next_id <= INT32_MAX) {
    const auto key = [&](size_t i) { return rows_in_id_order ? rows[i] : int32_t(kind.id(rows[i])); };
    Ranking(rows.size(), key).arrange(rows);
  } else if (rows_in_id_order && words <= kMostWords) {
    sort_with_bits(rows, words);
  } else {
    const auto by_id = [&](int32_t a, int32_t b) { return kind.id(a) < kind.id(b); };
    space::with_stoppable_order(rows.size(), stop, by_id,
                                [&](auto order) { std::sort(rows.begin(), rows.end(), order); });
  }
}

}  // namespace skein::runtime
