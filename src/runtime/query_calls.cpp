// Lists of agents, for the loops of lua/skein/private/queries/.
#include <algorithm>

#include "platform/assert.h"
#include "runtime/calls.h"
#include "runtime/searches.h"

namespace skein::runtime {
namespace {

// Unlike the others, this list starts with where it ends: see NeighbourGrid::candidates.
const double* near_candidates(Worker* worker, int scratch, int kind, const double* x, const double* y, const double* z,
                              const double* radius, LaneMask lanes) noexcept {
  return listed(worker, scratch, [&](auto& list) { list_candidates(*worker, kind, {x, y, z}, radius, lanes, list); });
}

const double* near_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                        int except) noexcept {
  return listed(worker, scratch, [&](auto& list) { find_moving(*worker, {kind, {x, y, z}, radius, except}, list); });
}

const double* frozen_near_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                               int except) noexcept {
  return listed(worker, scratch, [&](auto& list) { find_frozen(*worker, {kind, {x, y, z}, radius, except}, list); });
}

double first_reach(Worker* worker, int kind, int frozen) noexcept {
  return guarded(worker, 1.0, [&] { return reach_of_a_few(*worker, kind, frozen != 0); });
}

// A bit for each lane for which `is_slow` holds, while nobody moves.
int slow_lanes(Worker* worker, int kind, const double* x, const double* y, const double* z, const double* radius,
               const double* met, int tested, LaneMask lanes) noexcept {
  return guarded(worker, 0,
                 [&] { return int(slow_frozen_circles(*worker, kind, {x, y, z}, radius, met, tested != 0, lanes)); });
}

// Whether a search for the nearest should ask for a ranked list in place of this circle.
int is_slow(Worker* worker, int kind, double x, double y, double z, double radius, double met, int frozen,
            int tested) noexcept {
  if (frozen != 0) return slow_lanes(worker, kind, &x, &y, &z, &radius, &met, tested, kOneLane);
  return guarded(worker, 0,
                 [&] { return int(is_slow_moving_circle(*worker, {kind, {x, y, z}, radius}, met, tested != 0)); });
}

const double* nearest_list(Worker* worker, int scratch, int kind, double x, double y, double z, double radius,
                           int except, double k, int frozen) noexcept {
  return listed(worker, scratch,
                [&](auto& list) { find_nearest(*worker, {kind, {x, y, z}, radius, except}, k, frozen != 0, list); });
}

// Marks an entry of a list of neighbours, so that loops pass over it.
void reject(Worker* worker, int scratch, int entry) noexcept {
  SKEIN_ASSERT(size_t(scratch) < worker->lists.size());
  const std::span<Neighbour> neighbours = neighbours_in(worker->lists[scratch]);
  SKEIN_ASSERT(size_t(entry) < neighbours.size());
  neighbours[entry].row = kRejected;
}

// The living rows of a bucket, by id.
void list_bucket(const world::Kind& kind, const space::Buckets& buckets, int bucket, std::vector<double>& list) {
  list.resize(1);
  buckets.for_each(bucket, [&](int32_t row) {
    if (!kind.is_dead(row)) list.push_back(row);
  });
  list[0] = double(list.size() - 1);
  const auto by_id = [&](double a, double b) { return kind.id(int32_t(a)) < kind.id(int32_t(b)); };
  if (list[0] > 1) std::sort(list.begin() + 1, list.end(), by_id);
}

const double* on_list(Worker* worker, int scratch, int kind, int cells, int cell) noexcept {
  return listed(worker, scratch, [&](auto& list) {
    const space::Buckets& by_cell = worker->runtime.indexes[kind].on(kind_at(worker, cells));
    list_bucket(kind_at(worker, kind), by_cell, cell, list);
  });
}

const double* with_list(Worker* worker, int scratch, int resource, int slot) noexcept {
  const world::Field& ref = field_at(worker, resource);
  return listed(worker, scratch, [&](auto& list) {
    const space::Buckets& by_target = worker->runtime.indexes[ref.kind.index].with(ref);
    list_bucket(ref.kind, by_target, slot, list);
  });
}

}  // namespace

std::vector<Intrinsic> query_intrinsics() {
  return {
      intrinsic("near_candidates", near_candidates),
      intrinsic("near_list", near_list),
      intrinsic("frozen_near_list", frozen_near_list),
      intrinsic("nearest_list", nearest_list),
      intrinsic("first_reach", first_reach, Purity::pure),
      intrinsic("slow_lanes", slow_lanes, Purity::pure),
      intrinsic("is_slow", is_slow, Purity::pure),
      intrinsic("reject", reject),
      intrinsic("on_list", on_list),
      intrinsic("with_list", with_list),
  };
}

}  // namespace skein::runtime
