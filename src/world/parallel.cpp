#include "world/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "base/handover.h"

namespace skein::world {

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

int thread_index() { return std::max(tbb::this_task_arena::current_thread_index(), 0); }

void for_pieces(size_t count, size_t size, const std::function<void(size_t, size_t)>& work, size_t least_shared) {
  const size_t pieces = (count + size - 1) / size;
  const auto piece = [&](size_t i) { work(i * size, std::min(count, (i + 1) * size)); };
  if (pieces < least_shared || thread_count() == 1) {
    for (size_t i = 0; i < pieces; ++i) piece(i);
    return;
  }
  Handover fork, join;
  fork.give();
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, pieces, [&](size_t i) {
      fork.take();
      piece(i);
      join.give();
    });
  });
  join.take();
}

}  // namespace skein::world
