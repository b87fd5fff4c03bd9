#pragma once

#include <vector>

#include "kernels/launch.h"
#include "lower/lower.h"
#include "runtime/runtime.h"

namespace skein::kernels {

/// What `Launch::symbols` needs for a kernel in one world.
[[nodiscard]] std::vector<const void*> bind_symbols(const ir::Kernel& kernel, const runtime::Runtime& runtime,
                                                    const lower::Captures& captures);

/// One thread's means of running one kernel in one world. It binds the kernel's symbols to that world.
/// Threads:  one at a time. Any number of launchers may run the same kernel at once.
/// Lifetime: no longer than the runtime and what was lowered.
class Launcher {
 public:
  Launcher(runtime::Runtime& runtime, const lower::Lowered& lowered, Code code)
      : Launcher(runtime, lowered, lowered.kernel, code) {}
  /// For another kernel that has the same captures.
  Launcher(runtime::Runtime& runtime, const lower::Lowered& lowered, const ir::Kernel& kernel, Code code);
  Launcher(const Launcher&) = delete;

  /// Call it before running, and again whenever the world may have changed. `rows` is null for a dense kernel.
  void begin(int64_t key, const int32_t* rows);
  /// See Entry.
  size_t run(size_t begin, size_t end) { return size_t(code_.run(&launch, int64_t(begin), int64_t(end))); }

  runtime::Worker worker;  ///< Holds what the agents put off, and what they gave.
  Launch launch;           ///< Says why a run did not reach its end.

 private:
  const lower::Lowered& lowered_;
  const Code code_;
  std::vector<const void*> symbols_;
  std::vector<int64_t> memo_;
};

}  // namespace skein::kernels
