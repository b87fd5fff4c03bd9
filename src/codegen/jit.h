#pragma once

#include <array>
#include <cstdint>

#include "ir/lower.h"

namespace skein::codegen {

/// What a kernel is run with. Every member is one word, which is how kernels find them.
struct Launch {
  void* worker = nullptr;  ///< The first argument of every C function that the kernel calls.
  const int64_t* inputs = nullptr;
  const int32_t* rows = nullptr;  ///< For a kernel that is not dense.
  int64_t key = 0;
  const void* stop = nullptr;  ///< An int32 that is not 0 once the run must stop.
  int64_t* memo = nullptr;     ///< `Code::memo_words` words, zeroed whenever the world has changed.
  int64_t failed_site = -1;
  int64_t stopped_at = -1;  ///< The position of an agent that was in a loop when the run was told to stop.
  std::array<double, ir::kMaxFailureValues> failed_values{};
};

struct Code {
  /// Runs the agents at positions `begin` to `end`, a block of lanes at a time. Returns `end`, or where the block
  /// that failed starts: that block has been left at once, and the launch says why for one of its agents.
  int64_t (*run)(Launch*, int64_t begin, int64_t end) = nullptr;
  size_t memo_words = 0;
};

struct Target {
  int lanes = 1;
  bool dense = false;  ///< Positions are rows, rather than indexes into `Launch::rows`.
};

/// The most doubles that this processor handles at once.
[[nodiscard]] int native_lanes();

/// Machine code for this processor. It is kept for the life of the process, and on disk.
/// Threads: any number may call.
[[nodiscard]] Code compile(const ir::Kernel& kernel, Target target);

/// How many kernels this process has had to generate, having found them in neither cache.
[[nodiscard]] int64_t kernels_generated();

}  // namespace skein::codegen
