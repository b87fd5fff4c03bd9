#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/simulation.h"
#include "run/tables.h"
#include "sweep/design.h"
#include "sweep/start.h"

namespace skein::sweep {

inline constexpr size_t kMostRuns = 10'000'000;

/// A param, and the values that it takes.
struct Axis {
  std::string param;
  std::string text;                 ///< The list, as typed.
  std::vector<std::string> values;  ///< As `--set` would be given them. `Plan::read_values` fills it.
};

/// A log or a kind whose rows are gathered from every run.
struct Gathering {
  run::TableFile output;
  bool is_log = false;
};

/// Each row of the design with every combination of the axes and every seed. Runs are numbered in that order, with the
/// design slowest and the seed fastest.
struct Plan {
  engine::Options model;  ///< `threads` is for all runs together.
  std::string design_file;
  Design design;  ///< `survey_model` reads it from the file, if there is one.
  std::vector<Axis> axes;
  std::vector<uint64_t> seeds;  ///< With none, each run has its row's seed, or else the save's, or else `model.seed`.
  std::string from;             ///< A save or a recording that every run branches from, in place of the model.
  std::optional<int64_t> from_tick;
  std::shared_ptr<const Start> start;  ///< `load_start` reads it from that.
  int64_t ticks = 0;
  bool every_tick = false;
  std::vector<Gathering> gatherings;
  bool use_mpi = true;  ///< False pays no heed to any launcher.
  std::string release;

  /// Those of the design, and then those of the axes.
  [[nodiscard]] std::vector<std::string> varied() const;
  /// Throws UsageError if a param, or the seed, is given twice.
  void check_params() const;
  /// Reads each axis's text, with a `Colons` for each in `colons`. The calls below are for after this one.
  /// Throws UsageError if a list is wrong, or there are over kMostRuns.
  void read_values(std::string_view colons);

  [[nodiscard]] size_t runs() const;
  [[nodiscard]] uint64_t seed_of(size_t run) const;
  /// `param` counts among the varied.
  [[nodiscard]] const std::string& value_of(size_t run, size_t param) const;
  /// This run's seed, and every param that is set or varied.
  [[nodiscard]] engine::Branch changes_of(size_t run) const;
  /// Equal for two runs, of this plan or another, that give the same result from the same files.
  [[nodiscard]] uint64_t key_of(size_t run) const;
};

}  // namespace skein::sweep
