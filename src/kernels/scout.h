#pragma once

#include <algorithm>
#include <array>
#include <chrono>

#include "kernels/launcher.h"

namespace skein::kernels {

/// Runs one thread's pieces of a kernel, each after its scout (see ir/scout.h) if that has proved quicker.
/// Whether it has depends on the processor's caches and on the model, so it times both ways as it goes. No result does.
/// Lifetime: no longer than the runtime and what was lowered.
class Scout {
 public:
  /// `code` is that of `scout`.
  Scout(runtime::Runtime& runtime, const lower::Lowered& lowered, const ir::Kernel& scout, Code code)
      : launcher_(runtime, lowered, scout, code) {}

  /// As for a Launcher.
  void begin(int64_t key, const int32_t* rows) { launcher_.begin(key, rows); }

  /// Gives what `main.run` does.
  size_t lead(Launcher& main, size_t begin, size_t end) {
    constexpr unsigned kPiecesATrial = 32;
    constexpr double kWeightOfNews = 0.125;
    const bool pays = cost_[1] <= cost_[0];
    const bool is_trial = pieces_ % kPiecesATrial == 1;
    const bool scouts = pays != is_trial;
    ++pieces_;

    const auto start = std::chrono::steady_clock::now();
    if (scouts) launcher_.run(begin, end);
    const size_t reached = main.run(begin, end);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

    // A piece in which the thread was put aside must not settle the matter for long.
    double& cost = cost_[scouts ? 1 : 0];
    const double seen = took.count() / double(end - begin);
    const bool starts_afresh = cost == 0 || seen < cost / 2;
    cost = starts_afresh ? seen : cost + (std::min(seen, 2 * cost) - cost) * kWeightOfNews;
    return reached;
  }

 private:
  Launcher launcher_;
  std::array<double, 2> cost_{};  ///< Seconds an agent of late: without the scout, and with it.
  unsigned pieces_ = 0;
};

}  // namespace skein::kernels
