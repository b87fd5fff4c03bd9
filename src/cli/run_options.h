#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/subcommand.h"
#include "engine/runner.h"
#include "engine/simulation.h"

namespace skein::cli {

/// What `run` takes, and `view` with it.
struct RunOptions {
  engine::Options model;
  engine::RunPlan plan;
  std::string metrics_file;
  std::vector<std::pair<std::string, std::string>> dumps;  ///< A kind, and its file.
  std::vector<std::pair<std::string, std::string>> logs;   ///< A log, and its file.
  std::string commands_file;
  bool json = false;
};

/// Adds MODEL, --set, --threads, --no-compile and --timeout, and sends the model's warnings to standard error.
void add_model_options(Subcommand& subcommand, engine::Options& options);

/// Adds those and the rest of `run`'s. What `options` holds beforehand is the default.
void add_run_options(Subcommand& subcommand, RunOptions& options);

/// `options.plan`, with the file of commands read in and a warning for each command that fails.
[[nodiscard]] engine::RunPlan make_plan(const RunOptions& options);

/// Writes a line to standard error, clear of any progress bar.
void print_warning(const std::string& text);

}  // namespace skein::cli
