// A counting sort, made stable afterwards. Each item adds itself to its group's count, and what that was before is its
// ticket. The counts become starts, and each item goes to its group's start plus its ticket. That order is chance, so
// each then counts how many of its fellows come before it. In a large group that would take too long, so there it
// counts only in runs of kRankedTogether, which are merged in pairs until each group is one.
//
// Starts come of a tree of sums. Going up, each thread adds a few of the level below. Then each thread of the lowest
// level adds up what comes before it among its siblings, and before its parent among the parent's, and so on.
#include "gpu/sorter.h"

#include "platform/assert.h"

namespace skein::gpu {
namespace {

using device::kCountsTogether;
using device::kSumsTogether;

// There is always a count to spare, for where the last ends.
int64_t pieces_of(int64_t counts) { return counts / kCountsTogether + 1; }

}  // namespace

int32_t* Sorter::begin_counts(int64_t size, Memory& counts) {
  const size_t bytes = pieces_of(size) * kCountsTogether * sizeof(int32_t);
  counts.reserve(bytes);
  device_.fill(counts.as(), 0, bytes);
  return counts.as<int32_t>();
}

void Sorter::make_starts(int32_t* counts, int64_t size) {
  device::MakeStarts step{counts};
  int64_t sums = pieces_of(size);
  const auto room_at = [&](size_t level) {
    if (sums_.size() <= level) sums_.emplace_back(device_);
    auto* room = sums_[level].room_for<device::Crowd>(sums);
    step.sums.at(level) = room;
    return room;
  };

  size_t level = 0;
  device_.run(sums, device::SumCounts{counts, room_at(level)});
  for (; sums > kSumsTogether; ++level) {
    const int64_t below = sums;
    sums = (below + kSumsTogether - 1) / kSumsTogether;
    device_.run(sums, device::SumSums{step.sums[level], below, room_at(level + 1)});
  }
  top_sums_ = sums;
  device_.begin_fetch(step.sums[level], sums * sizeof(device::Crowd));
  device_.run(pieces_of(size), step);
}

device::Crowd Sorter::crowd() {
  device::Crowd all{};
  for (const device::Crowd& sum : std::span(static_cast<const device::Crowd*>(device_.end_fetch()), top_sums_))
    all.add(sum);
  return all;
}

int32_t Sorter::add_up(int32_t* counts, int64_t size) {
  make_starts(counts, size);
  return crowd().sum;
}

device::Tickets Sorter::begin(int64_t items, int64_t groups, Groups& into) {
  SKEIN_ASSERT(items <= INT32_MAX && groups <= INT32_MAX);
  items_ = items;
  group_count_ = groups;
  into_ = &into;
  into.sorted.reserve(items * sizeof(int32_t));
  placed_.reserve(items * sizeof(int32_t));
  tickets_ = {begin_counts(groups, into.start), groups_.room_for<int32_t>(items), arrivals_.room_for<int32_t>(items)};
  return tickets_;
}

device::Crowd Sorter::finish(const double* keys) {
  auto* sorted = into_->sorted.as<int32_t>();
  auto* spare = placed_.as<int32_t>();
  make_starts(tickets_.counts, group_count_);
  device_.run(items_, device::PlaceItems{tickets_, spare});
  device_.run(items_, device::RankItems{tickets_, keys, spare, sorted});

  const device::Crowd sizes = crowd();
  for (int64_t length = device::kRankedTogether; length < sizes.fullest; length *= 2) {
    device_.run(sizes.sum, device::MergeRuns{tickets_, keys, sorted, spare, int32_t(length)});
    std::swap(sorted, spare);
  }
  if (spare != placed_.as<int32_t>()) device_.copy(spare, sorted, sizes.sum * sizeof(int32_t));
  return sizes;
}

}  // namespace skein::gpu
