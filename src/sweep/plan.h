#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/simulation.h"

namespace skein::sweep {

inline constexpr size_t kMostRuns = 10'000'000;

/// A param, and the values that it takes, as `--set` would be given them.
struct Axis {
  std::string param;
  std::vector<std::string> values;
};

/// The values of "A,B,C", where any item may be "FROM:TO:STEP". A range is counted in decimal, so it includes TO and
/// "0.1:0.3:0.1" ends in exactly "0.3". Throws std::invalid_argument, with the cause, for anything else.
[[nodiscard]] std::vector<std::string> axis_values(std::string_view text);

/// Every combination of the axes with every seed. Runs are numbered with the first axis slowest and the seed fastest.
struct Plan {
  engine::Options model;  ///< `threads` is for all runs together.
  std::vector<Axis> axes;
  uint64_t seeds = 1;
  int64_t ticks = 0;
  bool every_tick = false;
  std::string release;

  /// Throws std::invalid_argument if there are over kMostRuns.
  [[nodiscard]] size_t runs() const;
  [[nodiscard]] uint64_t seed_of(size_t run) const { return (run % seeds) + 1; }
  [[nodiscard]] const std::string& value_of(size_t run, size_t axis) const;
  /// The model's options, with this run's values and seed.
  [[nodiscard]] engine::Options options_of(size_t run) const;
  /// Equal for two runs, of this plan or another, that give the same result from the same files.
  [[nodiscard]] uint64_t key_of(size_t run) const;
};

}  // namespace skein::sweep
