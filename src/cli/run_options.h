#pragma once

#include <cstdio>
#include <string>

#include "cli/subcommand.h"
#include "run/request.h"

// The options that several subcommands share. Each option writes to what it was given, which must outlive the parsing.
namespace skein::cli {

/// What `run` takes, and `view` with it.
struct RunOptions {
  run::Request request;
  bool json = false;

  /// Standard error if a table goes to standard output, which it then has to itself.
  [[nodiscard]] std::FILE* message_stream() const { return request.outputs.use_standard_output() ? stderr : stdout; }
  [[nodiscard]] std::FILE* summary_stream() const { return json ? stdout : message_stream(); }
};

/// An option's value as the name of a file. Throws UsageError if it is empty.
[[nodiscard]] std::string file_name(const std::string& text);

/// An option that repeats, whose values pair a table's name with a file.
[[nodiscard]] Option table_option(const std::string& name, const std::string& form, const std::string& help,
                                  run::TableFiles& tables);

[[nodiscard]] Option recording_argument(std::string& file);
[[nodiscard]] Option json_option(bool& json);
[[nodiscard]] Option setting_option(engine::Options& options, const std::string& help);

/// Adds --threads, --no-compile, --gpu and --timeout, which change no result, and sends warnings to standard error.
void add_engine_options(Subcommand& subcommand, engine::Options& options);

/// Adds MODEL, --set and those.
void add_model_options(Subcommand& subcommand, engine::Options& options);

/// Adds those and the rest of `run`'s. What `options` holds beforehand is the default.
void add_run_options(Subcommand& subcommand, RunOptions& options);

/// Throws UsageError unless the options say where the run starts: from a model, or from a save.
void check_start(const run::Request& request);

/// Writes a line to standard error, clear of any progress bar.
void print_warning(const std::string& text);

}  // namespace skein::cli
