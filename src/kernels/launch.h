#pragma once

#include <array>
#include <cstdint>

#include "ir/kernel.h"

namespace skein::kernels {

/// What machine code is run with, and what it reports. Code finds each member by its offset.
struct Launch {
  static constexpr int64_t kNone = -1;

  void* worker = nullptr;  ///< The first argument of every intrinsic.
  /// For each of the kernel's symbols: the place of a buffer's address, a captured list, an intrinsic's code, or the
  /// list of a maths function's code for each width.
  const void* const* symbols = nullptr;
  const double* inputs = nullptr;
  const int32_t* rows = nullptr;  ///< For a kernel that is not dense.
  int64_t key = 0;
  const void* stop = nullptr;  ///< An int32 that is not 0 once the run must stop.
  int64_t* memo = nullptr;     ///< `Code::memo_words` words, zeroed whenever the world has changed.

  // These are for a mind.
  double id = 0;
  double* turn = nullptr;
  int64_t point = kNone;          ///< At which to enter, if not at the start. A pause leaves its own here.
  const double* frame = nullptr;  ///< Of that point. Each word has its register's own bits.
  double* spilled = nullptr;      ///< Gets the length, and then the words, of each frame that is written out.
  int64_t has_paused = 0;

  int64_t failed_site = kNone;
  int64_t stopped_at = kNone;  ///< The position of an agent that was in a loop when the run was told to stop.
  std::array<double, ir::kMaxFailureValues> failed_values{};
};

/// Runs the agents at positions `begin` to `end`, a block of lanes at a time. Returns `end`, or where the block that
/// failed starts: that block has been left at once, and the launch says why for one of its agents.
using Entry = int64_t (*)(Launch*, int64_t begin, int64_t end);

struct Code {
  Entry run = nullptr;
  size_t memo_words = 0;
};

/// How a kernel's agents are to be run.
struct Target {
  int lanes = 1;
  bool dense = false;  ///< Positions are rows, rather than indexes into `Launch::rows`.
  /// It is to be linked with src/device/. It then has one lane, and calls what it needs by name. `Launch::symbols` has
  /// the address of each buffer itself, and after the last symbol come the inputs.
  bool on_gpu = false;
};

}  // namespace skein::kernels
