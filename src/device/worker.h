#pragma once

#include "device/scene.h"
#include "device/thread.h"
#include "runtime/gpu_calls.h"

namespace skein::device {

struct Heap;

/// One thread's part in one rule. It stays in registers, so long as only inlined code sees it and no array in it is
/// indexed by a variable.
struct Worker {
  const Scene& scene;
  int32_t thread = 0;
  int32_t row = 0;
  uint32_t polls = 0;
  uint32_t effects = 0;
  Heap* heap = nullptr;  ///< Until it is needed.

  std::array<int32_t, runtime::walk::kParts> walk{};  ///< The last that was begun.

  // The total that was last named, and this thread's share of one.
  int64_t label = 0;
  const int64_t* keys = nullptr;
  int32_t key_count = 0;
  const Total* total = nullptr;
  int32_t rank = 0;
  int32_t witness = 0;
  bool is_rounded = false;
};

/// Ends the thread, and the pass.
[[noreturn]] inline void give_up(Report& report) {
  set(report.must_stop);
  skein_quit();
}

[[noreturn]] inline void leave_to_cpu(Report& report) {
  set(report.has_failed);
  give_up(report);
}

/// Whether this thread is the first to want something, and so is to say what.
inline bool is_first_to_want(Report& report, Want::What what) {
  return !is_set(report.want.what) && swap_if<int32_t>(report.want.what, Want::nothing, what) == Want::nothing;
}

[[noreturn]] inline void ask_for(Report& report, Want::What what, Want::Numbers numbers = {}) {
  if (is_first_to_want(report, what)) report.want.numbers = numbers;
  give_up(report);
}

}  // namespace skein::device
