#pragma once

#include <cstddef>
#include <functional>

namespace skein::world {

/// How many threads the running simulation has.
[[nodiscard]] int thread_count();
/// Which of them this is.
[[nodiscard]] int thread_index();

/// While one lives, this thread counts as a simulation's only one, whatever arena of oneTBB's it is in. That costs far
/// less than entering an arena of one.
class Alone {
 public:
  explicit Alone(bool is_alone = true);
  Alone(const Alone&) = delete;
  ~Alone();

 private:
  bool was_alone_;
};

/// Gives each of them a task at the same time, so that all have been started.
void wake_all_threads();

/// When work is split over threads. No result depends on it.
enum class Split : bool {
  where_it_pays,  ///< By its size, or by how long it took last time.
  always,         ///< In small pieces, however little there is. This is slow, and is for tests.
};

/// It holds for the whole process. Change it only while nothing runs.
void set_split(Split split);
[[nodiscard]] bool always_splits();

/// The size of the pieces that `for_pieces` makes when it is asked for `size`. Only `Split::always` makes it smaller.
[[nodiscard]] size_t piece_size(size_t size);

/// The part of `for_pieces` that is no template.
void run_pieces(size_t count, size_t size, const std::function<void(size_t, size_t)>& work, size_t least_shared);

/// Calls `work(begin, end)` for each piece of 0 to `count`, on all threads if there are `least_shared` pieces.
/// A trace counts such a loop as parallel even where there is only one thread.
/// Order:    none.
/// Threads:  while it waits the caller takes no other task, so it may hold a lock.
/// Failure:  if `work` throws, some pieces are left out, and one of the exceptions is thrown on.
template <class Work>
void for_pieces(size_t count, size_t size, const Work& work, size_t least_shared = 4) {
  if (count == 0) return;
  if (count <= size && least_shared > 1 && !always_splits()) {
    work(size_t{0}, count);
  } else {
    run_pieces(count, size, std::cref(work), least_shared);  // A std::function of a reference allocates nothing.
  }
}

}  // namespace skein::world
