#pragma once

#include <new>
#include <vector>

#include "runtime/intrinsic.h"
#include "runtime/lists.h"
#include "runtime/runtime.h"

// What the files that define intrinsics share.
namespace skein::runtime {

/// Each topic's file lists its own.
[[nodiscard]] std::vector<Intrinsic> world_intrinsics();
[[nodiscard]] std::vector<Intrinsic> rule_intrinsics();
[[nodiscard]] std::vector<Intrinsic> query_intrinsics();
[[nodiscard]] std::vector<Intrinsic> rank_intrinsics();
[[nodiscard]] std::vector<Intrinsic> table_intrinsics();
[[nodiscard]] std::vector<Intrinsic> map_intrinsics();
[[nodiscard]] std::vector<Intrinsic> network_intrinsics();
[[nodiscard]] std::vector<Intrinsic> mind_intrinsics();
[[nodiscard]] std::vector<Intrinsic> gpu_intrinsics();

/// Runs an intrinsic's body. If the run is halted meanwhile, or must be because memory has run out, `otherwise` stands
/// in for the result. The rule then fails at its next poll or at its end, so nobody sees what came of that.
template <class Result, class Body>
Result guarded(Worker* worker, Result otherwise, Body body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    worker->runtime.halt = Halt::out_of_memory;
    return otherwise;
  } catch (const world::Stopped&) {
    return otherwise;
  }
}

/// The same for a body that gives nothing. Returns 1 if it finished, and 0 if not.
template <class Body>
int guarded(Worker* worker, Body body) noexcept {
  return guarded(worker, 0, [&] {
    body();
    return 1;
  });
}

/// Gives one of the worker's lists, once `fill` has filled it.
template <class Fill>
const double* listed(Worker* worker, int scratch, Fill fill) noexcept {
  return guarded(worker, kEmptyList.data(), [&]() -> const double* {
    std::vector<double>& list = worker->scratch(scratch);
    fill(list);
    return list.data();
  });
}

inline world::Kind& kind_at(Worker* worker, int kind) { return *worker->runtime.world.kinds[kind]; }
inline world::Field& field_at(Worker* worker, int resource) { return *worker->runtime.world.field_of(resource); }

}  // namespace skein::runtime
