#include "engine/threads.h"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "platform/spare_threads.h"
#include "world/parallel.h"

namespace skein::engine {
namespace {

using Control = tbb::global_control;

class Pool {
 public:
  // Gives how many of `wanted` workers the caller may use.
  int enter(int wanted) {
    const std::scoped_lock lock(mutex_);
    // Simulations may run side by side. Between them they need no more workers than there are cores to run on.
    const int shared = std::min(promised_ + wanted, tbb::info::default_concurrency() - 1);
    const int needed = std::max(wanted, shared);
    if (needed > started_) grow_to(needed);
    const int given = std::min(wanted, started_);
    promised_ += given;
    return given;
  }

  void leave(int given) {
    const std::scoped_lock lock(mutex_);
    promised_ -= given;
  }

 private:
  void grow_to(int needed) {
    const size_t stack_bytes = Control::active_value(Control::thread_stack_size);
    started_ += platform::spare_threads(needed - started_, stack_bytes);

    // oneTBB's own limit is the number of cores. A host program may be using it too, so it is lowered only in need.
    int limit = started_ + 1;
    if (started_ == needed) limit = std::max(limit, tbb::info::default_concurrency());
    limit_ = std::make_unique<Control>(Control::max_allowed_parallelism, limit);

    // The host may have set a lower limit still.
    const int allowed = int(Control::active_value(Control::max_allowed_parallelism));
    const world::Alone alone(false);
    tbb::task_arena(std::min(started_ + 1, allowed)).execute(world::wake_all_threads);
  }

  std::mutex mutex_;
  int started_ = 0;
  int promised_ = 0;  // To the simulations that are alive.
  std::unique_ptr<Control> limit_;
};

Pool& pool() {
  static Pool& pool = *new Pool;  // Never destroyed: a host's simulation may outlive our statics.
  return pool;
}

}  // namespace

Threads::Threads(int wanted) : count_(1 + (wanted > 1 ? pool().enter(wanted - 1) : 0)), arena_(count_) {}

Threads::~Threads() {
  if (count_ > 1) pool().leave(count_ - 1);
}

}  // namespace skein::engine
