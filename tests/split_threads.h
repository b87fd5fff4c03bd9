#pragma once

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <functional>

#include "world/parallel.h"

namespace skein {

/// Calls `work` with so many threads. If that is more than one, even the smallest loop is split among them.
inline void on_threads(int count, const std::function<void()>& work) {
  static const tbb::global_control more_than_the_cores(tbb::global_control::max_allowed_parallelism, 8);
  world::set_split(count > 1 ? world::Split::always : world::Split::where_it_pays);
  tbb::task_arena(count).execute(work);
  world::set_split(world::Split::where_it_pays);
}

}  // namespace skein
