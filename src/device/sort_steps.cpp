#include "device/steps.h"
#include "device/thread.h"

namespace skein::device {
namespace {

// So aligned, they are loaded and stored four at a time.
struct alignas(16) Counts {
  std::array<int32_t, kCountsTogether> of;
};

bool comes_before(const double* keys, int32_t item, double other_key, int32_t other) {
  return keys[item] < other_key || (keys[item] == other_key && item < other);
}

}  // namespace

void SumCounts::run(int64_t thread) const {
  const Counts& own = reinterpret_cast<const Counts*>(counts)[thread];
  Crowd crowd{};
#pragma unroll
  for (const int32_t count : own.of) crowd.add({count, count, int64_t{count} * count});
  sums[thread] = crowd;
}
SKEIN_STEP(SumCounts)

void SumSums::run(int64_t thread) const {
  Crowd crowd{};
#pragma unroll
  for (int i = 0; i < kSumsTogether; ++i) {
    const int64_t place = thread * kSumsTogether + i;
    const Crowd sum = from[std::min(place, size - 1)];  // Always load, so that all are under way together.
    crowd.add(place < size ? sum : Crowd{});
  }
  to[thread] = crowd;
}
SKEIN_STEP(SumSums)

// What comes before a thread's counts is what comes before each of their sums among its siblings.
void MakeStarts::run(int64_t thread) const {
  int32_t start = 0;
  auto place = int32_t(thread);
#pragma unroll
  for (const Crowd* level : sums) {
    if (level == nullptr) break;
    const Crowd* siblings = level + (place - place % kSumsTogether);
#pragma unroll 8
    for (int32_t i = 0; i < place % kSumsTogether; ++i) start += siblings[i].sum;
    place /= kSumsTogether;
  }

  Counts& own = reinterpret_cast<Counts*>(counts)[thread];
#pragma unroll
  for (int32_t& entry : own.of) {
    const int32_t count = entry;
    entry = start;
    start += count;
  }
}
SKEIN_STEP(MakeStarts)

void PlaceItems::run(int64_t item) const {
  const int32_t group = tickets.groups[item];
  if (group != kNoGroup) placed[tickets.counts[group] + tickets.arrivals[item]] = int32_t(item);
}
SKEIN_STEP(PlaceItems)

void RankItems::run(int64_t item) const {
  const int32_t group = tickets.groups[item];
  if (group == kNoGroup) return;
  const int32_t arrival = tickets.arrivals[item];
  const int32_t first = tickets.counts[group] + (arrival - arrival % kRankedTogether);
  const int32_t end = std::min(first + kRankedTogether, tickets.counts[group + 1]);
  int32_t place = first;
  if (end - first > 1) {
    const double key = keys[item];
    for (int32_t other = first; other < end; ++other) place += comes_before(keys, placed[other], key, item) ? 1 : 0;
  }
  sorted[place] = int32_t(item);
}
SKEIN_STEP(RankItems)

// An item's new place is its place in its own run, plus how many of the other run come before it.
void MergeRuns::run(int64_t place) const {
  const int32_t item = from[place];
  const int32_t group = tickets.groups[item];
  const int64_t first = tickets.counts[group];
  const int64_t end = tickets.counts[group + 1];
  const int64_t in_pair = (place - first) & (2 * int64_t{run_length} - 1);
  const int64_t pair = place - in_pair;
  const bool is_in_first_run = in_pair < run_length;
  const int64_t other_run = is_in_first_run ? std::min(pair + run_length, end) : pair;

  int64_t low = other_run;
  int64_t high = std::min(other_run + run_length, end);
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (comes_before(keys, from[middle], keys[item], item)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  to[pair + (in_pair & (run_length - 1)) + (low - other_run)] = item;
}
SKEIN_STEP(MergeRuns)

}  // namespace skein::device
