#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/simulation.h"

namespace skein::sweep {

inline constexpr size_t kMostRuns = 10'000'000;

/// A param, and the values that it takes, as `--set` would be given them.
struct Axis {
  std::string param;
  std::vector<std::string> values;
};

/// Every combination of the axes with every seed. Runs are numbered with the first axis slowest and the seed fastest.
struct Plan {
  engine::Options model;  ///< `threads` is for all runs together.
  std::vector<Axis> axes;
  uint64_t seeds = 1;
  int64_t ticks = 0;
  bool every_tick = false;
  std::string release;

  /// Throws UsageError if a param is given twice, or there are over kMostRuns. The rest is for a plan that passes.
  void check() const;

  [[nodiscard]] size_t runs() const;
  [[nodiscard]] uint64_t seed_of(size_t run) const { return (run % seeds) + 1; }
  [[nodiscard]] const std::string& value_of(size_t run, size_t axis) const;
  /// The model's options, with this run's values and seed.
  [[nodiscard]] engine::Options options_of(size_t run) const;
  /// Equal for two runs, of this plan or another, that give the same result from the same files.
  [[nodiscard]] uint64_t key_of(size_t run) const;
};

}  // namespace skein::sweep
