// Each thread tallies its share of a column, in the bins of world/reduce.cpp. The tallies are added in sixteens, twice
// over, and the CPU adds what is left. Waiting for the GPU takes longer than most of this, so all the totals that the
// metrics are likely to want go together.
#include "gpu/field_totals.h"

#include "device/steps.h"

namespace skein::gpu {
namespace {

using device::kTalliesTogether;
using world::binned::Tally;

constexpr int kThreadsAResult = kTalliesTogether * kTalliesTogether;
constexpr int kMostResults = 256;
constexpr size_t kMostTogether = Device::kLargestFetch / (kMostResults * sizeof(Tally));

int results_for(const world::Kind& kind) {
  constexpr int kFewestValuesAThread = 32;
  static_assert(world::kMaxAgents / kMostResults < 1 << 22, "a tally can hold no more");
  return std::min(kind.count() / (kThreadsAResult * kFewestValuesAThread) + 1, kMostResults);
}

}  // namespace

void FieldTotals::take_on_gpu(std::span<const Name> names) {
  int64_t results = 0;
  for (const Name& name : names) results += results_for(field_of(name).kind);
  auto* const tallies = tallies_.room_for<Tally>(results * kThreadsAResult);
  auto* const sums = sums_.room_for<Tally>(results * kTalliesTogether);

  Tally* next = tallies;
  for (const Name& name : names) {
    const world::Field& field = field_of(name);
    const int threads = results_for(field.kind) * kThreadsAResult;
    const device::Elements column{mirror_.columns(field)[name[1]].now.as(), field.columns[name[1]].storage};
    device_.run(threads, device::TallyColumn{column, field.kind.count(), threads, next});
    next += threads;
  }
  device_.run(results * kTalliesTogether, device::AddTallies{tallies, sums});
  device_.run(results, device::AddTallies{sums, tallies});
  device_.begin_fetch(tallies, results * sizeof(Tally));

  const auto* fetched = static_cast<const Tally*>(device_.end_fetch());
  for (const Name& name : names) {
    const world::Field& field = field_of(name);
    const std::span own(fetched, results_for(field.kind));
    kept_[name].value = world::reduce(own, world::Reduction(name[2]));
    kept_[name].stamp = Mirror::stamp(field);
    fetched += own.size();
  }
}

double FieldTotals::of(const Name& name, bool is_for_metric) {
  const world::Field& field = field_of(name);
  Kept& kept = kept_[name];
  if (is_for_metric) kept.last_metric_tick = runtime_.tick;
  if (kept.stamp == Mirror::stamp(field)) return kept.value;
  if (!mirror_.is_on_gpu(field)) {
    kept.value = world::reduce(field.kind, field.columns[name[1]], world::Reduction(name[2]));
    kept.stamp = Mirror::stamp(field);
    return kept.value;
  }

  std::vector<Name> names{name};
  for (const auto& [other, was] : kept_) {
    const bool is_likely = is_for_metric && was.last_metric_tick == runtime_.tick - 1;
    const bool is_stale = was.stamp != Mirror::stamp(field_of(other));
    if (is_likely && is_stale && mirror_.is_on_gpu(field_of(other)) && names.size() < kMostTogether)
      names.push_back(other);
  }
  take_on_gpu(names);
  return kept.value;
}

}  // namespace skein::gpu
