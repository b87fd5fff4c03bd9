#pragma once

#include <cstddef>
#include <functional>

namespace skein::world {

/// How many threads the running simulation has.
[[nodiscard]] int thread_count();
/// Which of them this is.
[[nodiscard]] int thread_index();

/// Calls `work(begin, end)` for each piece of `size` of 0 to `count`, on all threads if there are `least_shared`
/// pieces. While it waits the caller takes no other task, so it may hold a lock.
void for_pieces(size_t count, size_t size, const std::function<void(size_t, size_t)>& work, size_t least_shared = 4);

}  // namespace skein::world
