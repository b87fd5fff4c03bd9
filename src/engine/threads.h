#pragma once

#include <tbb/task_arena.h>

#include "world/parallel.h"

namespace skein::engine {

/// The threads of one simulation: whichever calls `run`, and workers from a pool that the whole process shares.
/// oneTBB starts workers only once there is work for them, from other workers, and ends the process if it cannot. So
/// they are started here, as soon as it is known that there is room.
class Threads {
 public:
  /// There are fewer than `wanted` if the process cannot afford so many.
  explicit Threads(int wanted);
  Threads(const Threads&) = delete;
  ~Threads();

  [[nodiscard]] int count() const { return count_; }

  /// Calls `job`, whose parallel loops then use these threads.
  template <class Job>
  decltype(auto) run(const Job& job) {
    const world::Alone alone(count_ == 1);
    if (count_ == 1) return job();
    return arena_.execute(job);
  }

 private:
  const int count_;
  tbb::task_arena arena_;
};

}  // namespace skein::engine
