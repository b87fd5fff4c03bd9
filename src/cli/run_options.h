#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/timeline.h"
#include "cli/subcommand.h"
#include "engine/runner.h"
#include "engine/simulation.h"

namespace skein::cli {

/// What `run` takes, and `view` with it.
struct RunOptions {
  std::shared_ptr<Timeline> timeline;
  engine::Options model;
  engine::RunPlan plan;
  std::string metrics_file;
  std::vector<std::pair<std::string, std::string>> dumps;  ///< A kind, and its file.
  std::vector<std::pair<std::string, std::string>> logs;   ///< A log, and its file.
  std::string commands_file;
  std::string record_file;
  std::optional<int64_t> record_every;
  bool force = false;
  bool json = false;
};

/// An option's value as the name of a file. Throws UsageError if it is empty.
[[nodiscard]] std::string file_name(const std::string& text);

/// An option that repeats, whose values pair a table's name with a file.
[[nodiscard]] Option table_option(const std::string& name, const std::string& form, const std::string& help,
                                  std::vector<std::pair<std::string, std::string>>& tables);

/// Adds MODEL, --set, --threads, --no-compile and --timeout, and sends the model's warnings to standard error.
void add_model_options(Subcommand& subcommand, engine::Options& options);

/// Adds those and the rest of `run`'s. What `options` holds beforehand is the default.
void add_run_options(Subcommand& subcommand, RunOptions& options);

/// `options.plan`, with the file of commands read in and a warning for each command that fails.
[[nodiscard]] engine::RunPlan make_plan(const RunOptions& options);

/// Writes a line to standard error, clear of any progress bar.
void print_warning(const std::string& text);

}  // namespace skein::cli
