// The intrinsics that only a GPU has, for which the library asks only where `on_gpu` is true. src/device/ defines them.
#include "runtime/calls.h"

namespace skein::runtime {
namespace {

template <class Result, class... Parameters>
Intrinsic on_gpu(std::string_view name, Purity purity = Purity::impure) {
  Result (*const none)(Worker*, Parameters...) noexcept = nullptr;
  return intrinsic(name, none, purity);
}

}  // namespace

std::vector<Intrinsic> gpu_intrinsics() {
  return {
      // Given a kind, its dimensions, a point and a radius, it names a walk. The parts must be read before the next.
      on_gpu<int, int, int, double, double, double, double>("begin_walk", Purity::ordered),
      on_gpu<int, int, int>("walk_part", Purity::ordered),
      // Where the cell at x, y and z starts among the sorted rows, and the row at such a place.
      on_gpu<int, int, int, int, int>("cell_start", Purity::pure),
      on_gpu<int, int, int>("sorted_row", Purity::ordered),
      // One more, in 32 bits. A kernel's own integers have 64, which take a GPU twice the work.
      on_gpu<int, int>("next_place", Purity::pure),

      // It comes first in a `once` block. Given how the total is taken, over how many, and whether it is a sum with
      // care, it says how this thread is to go about it. The next three must be asked before another total begins.
      on_gpu<int, int, int, int>("begin_total"),
      on_gpu<int>("first_rank"),
      on_gpu<int>("rank_step"),
      on_gpu<double, int>("known_total"),
      // These are for a thread that takes a share. The last does not return.
      on_gpu<void, int>("note_rank"),
      on_gpu<void, double, double, double>("note_term"),
      on_gpu<void, int, double, double, double, double>("end_share"),
  };
}

}  // namespace skein::runtime
