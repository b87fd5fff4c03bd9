#pragma once

#include <vector>

#include "device/worker.h"

namespace skein::device {

struct Table;

/// The head of one thread's memory for lists and tables, which lasts for one agent's turn. `new` takes from it.
/// A thread that fills it asks for more, and quits.
struct Heap {
  static constexpr int kSizes = 32;

  Report* report;
  uint32_t size;
  uint32_t used;
  std::array<uint32_t, kSizes> freed;  ///< For each power of two, the offset of a free block, or 0.
  Table* newest_table;
  int32_t tables;
  std::vector<std::vector<double>> lists;

  /// A list that lasts until it is asked for again.
  std::vector<double>& scratch(int32_t number);
};

[[nodiscard]] Heap* make_heap(std::byte* memory, uint64_t size, Report* report);

[[gnu::always_inline]] inline Heap& heap_of(Worker* worker) {
  const Scene& scene = worker->scene;
  if (worker->heap == nullptr)
    worker->heap = make_heap(scene.heaps + worker->thread * scene.heap_bytes, scene.heap_bytes, scene.report);
  return *worker->heap;
}

}  // namespace skein::device
