#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/simulation.h"

namespace skein::sweep {

inline constexpr size_t kMostRuns = 10'000'000;

/// A param, and the values that it takes.
struct Axis {
  std::string param;
  std::string text;                 ///< The list, as typed.
  std::vector<std::string> values;  ///< As `--set` would be given them. `Plan::read_values` fills it.
};

/// Every combination of the axes with every seed. Runs are numbered with the first axis slowest and the seed fastest.
struct Plan {
  engine::Options model;  ///< `threads` is for all runs together.
  std::vector<Axis> axes;
  uint64_t seeds = 1;
  int64_t ticks = 0;
  bool every_tick = false;
  bool use_mpi = true;  ///< False pays no heed to any launcher.
  std::string release;

  /// Throws UsageError if a param is given twice.
  void check_params() const;
  /// Reads each axis's text, with a `Colons` for each in `colons`. The calls below are for after this one.
  /// Throws UsageError if a list is wrong, or there are over kMostRuns.
  void read_values(std::string_view colons);

  [[nodiscard]] size_t runs() const;
  [[nodiscard]] uint64_t seed_of(size_t run) const { return (run % seeds) + 1; }
  [[nodiscard]] const std::string& value_of(size_t run, size_t axis) const;
  /// The model's options, with this run's values and seed.
  [[nodiscard]] engine::Options options_of(size_t run) const;
  /// Equal for two runs, of this plan or another, that give the same result from the same files.
  [[nodiscard]] uint64_t key_of(size_t run) const;
};

}  // namespace skein::sweep
