#pragma once

#include <optional>

#include "gpu/launcher.h"

namespace skein::gpu {

/// What came of one pass of a rule on a GPU.
struct Pass {
  enum class End : uint8_t {
    done,
    // After these the world is as it was, but for the order of its rows.
    halted,
    needs_cpu,  ///< An agent or an effect has failed, or an agent needs LuaJIT.
    too_large   ///< It wanted more memory for a thread, effects, births or totals than it is given there.
  };
  struct Stuck {
    int32_t site;
    int32_t row;
  };

  End end = End::done;
  std::optional<double> value;    ///< A metric's.
  std::vector<int32_t> warnings;  ///< Their sites, in order.
  bool has_changed = false;       ///< If the turn looks for that.
  std::optional<Stuck> stuck;     ///< Whoever was in a loop when it was halted.
};

/// The program must be loaded. Throws Fault if the GPU fails or has no more memory.
[[nodiscard]] Pass run_pass(Gpu& gpu, Program& program, const Turn& turn);

}  // namespace skein::gpu
