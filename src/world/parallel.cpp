#include "world/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/handover.h"
#include "base/timeline.h"

namespace skein::world {
namespace {

constexpr size_t kSmallPiece = 8;  // One block of the widest vector.

std::atomic<Split> chosen_split{Split::where_it_pays};
thread_local bool is_alone_now = false;

// One thread would finish a few small pieces before a second had woken. So the first to begin waits for company,
// though not for long, since every other thread may be busy.
void wait_for_company(std::atomic<size_t>& begun) {
  constexpr std::chrono::milliseconds kPatience{2};
  ++begun;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (begun < 2 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

int thread_count() { return is_alone_now ? 1 : tbb::this_task_arena::max_concurrency(); }

int thread_index() { return is_alone_now ? 0 : std::max(tbb::this_task_arena::current_thread_index(), 0); }

Alone::Alone(bool is_alone) : was_alone_(std::exchange(is_alone_now, is_alone)) {}

Alone::~Alone() { is_alone_now = was_alone_; }

void wake_all_threads() {
  const int count = thread_count();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);  // Some may be busy elsewhere.
  std::mutex mutex;
  std::condition_variable all_here;
  int here = 0;
  Handover fork;
  Handover join;
  const auto wait_for_all = [&](int) {
    fork.take();
    std::unique_lock lock(mutex);
    ++here;
    if (here == count) all_here.notify_all();
    all_here.wait_until(lock, deadline, [&] { return here == count; });
    lock.unlock();
    join.give();
  };
  fork.give();
  tbb::parallel_for(0, count, wait_for_all, tbb::simple_partitioner());
  join.take();
}

void set_split(Split split) { chosen_split.store(split, std::memory_order_relaxed); }

bool always_splits() { return chosen_split.load(std::memory_order_relaxed) == Split::always; }

size_t piece_size(size_t size) { return always_splits() ? std::min(size, kSmallPiece) : size; }

void run_pieces(size_t count, size_t size, const std::function<void(size_t, size_t)>& work, size_t least_shared) {
  const bool forced = always_splits();
  if (forced) {
    size = piece_size(size);
    least_shared = 2;
  }
  const size_t pieces = (count + size - 1) / size;
  const auto piece = [&](size_t i) { work(i * size, std::min(count, (i + 1) * size)); };
  const bool is_parallel = pieces >= least_shared;
  const Timeline::ParallelLoop timed(is_parallel);
  if (!is_parallel || thread_count() == 1) {
    for (size_t i = 0; i < pieces; ++i) piece(i);
    return;
  }

  std::atomic<size_t> begun{0};
  Handover fork;
  Handover join;
  fork.give();
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, pieces, [&](size_t i) {
      fork.take();
      if (forced) wait_for_company(begun);
      piece(i);
      join.give();
    });
  });
  join.take();
}

}  // namespace skein::world
