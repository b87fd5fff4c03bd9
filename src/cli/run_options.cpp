#include "cli/run_options.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <limits>

namespace skein::cli {
namespace {

using Text = const std::string&;

void warn_of(const protocol::Command& command, Text what) {
  const Place& place = command.place;
  const std::string where = place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line);
  print_warning(fmt::format("{}warning: {}", where, what));
}

}  // namespace

std::string file_name(Text text) {
  if (text.empty()) throw UsageError("the file's name is missing");
  return text;
}

Option table_option(Text name, Text form, Text help, std::vector<std::pair<std::string, std::string>>& tables) {
  const auto take = [form, &tables](Text text) {
    const auto [table, file] = assignment(text, form);
    tables.emplace_back(table, file_name(file));
  };
  return {.names = name, .value = form, .help = help, .take = take, .repeats = true};
}

void add_model_options(Subcommand& subcommand, engine::Options& options) {
  options.warn = print_warning;
  subcommand.options.insert(
      subcommand.options.end(),
      {
          {"MODEL", "", "The model's Lua file", [&](Text text) { options.model = text; }},
          {.names = "--set",
           .value = "KEY=VALUE",
           .help = "Give a param another value",
           .take = [&](Text text) { options.settings.push_back(assignment(text, "KEY=VALUE")); },
           .repeats = true},
          {"--threads", "T", "How many threads to use (default: every core)",
           [&](Text text) { options.threads = static_cast<int>(whole_number(text, 1, engine::kMaxThreads)); }},
          {"--no-compile", "", "Run everything on LuaJIT: the same result, slower",
           [&](Text) { options.compile = false; }},
          {"--timeout", "SECONDS", "The limit on loading, setup or any one tick (default: 60; 0 for none)",
           [&](Text text) { options.timeout_seconds = non_negative_number(text); }},
      });
}

void add_run_options(Subcommand& subcommand, RunOptions& options) {
  engine::RunPlan& plan = options.plan;
  subcommand.options.insert(
      subcommand.options.end(),
      {
          {"--ticks", "N", "The tick to stop at (default: go on until stopped)",
           [&](Text text) { plan.ticks = static_cast<int64_t>(whole_number(text)); }},
          {"--seed", "S", "The seed of every random draw (default: 1)",
           [&](Text text) { options.model.seed = whole_number(text, 0, std::numeric_limits<uint64_t>::max()); }},
      });
  add_model_options(subcommand, options.model);
  subcommand.options.insert(
      subcommand.options.end(),
      {
          {"--rate", "HZ", fmt::format("Ticks a second, or 0 for flat out (default: {})", plan.rate),
           [&](Text text) { plan.rate = non_negative_number(text); }},
          {"--lockstep", "", "Make each tick wait until its frame has been observed",
           [&](Text) { plan.lockstep = true; }},
          {"--commands", "FILE", "Apply commands, one JSON object a line",
           [&](Text text) { options.commands_file = file_name(text); }},
          {"--record", "FILE", "Keep the run in one SQLite file, to replay, resume, view or export",
           [&](Text text) { options.record_file = file_name(text); }},
          {"--record-every", "N", "Store a frame every N ticks (default: 10; 0 for the first and last only)",
           [&](Text text) { options.record_every = static_cast<int64_t>(whole_number(text)); }},
          {"--force", "", "Let --record replace a file", [&](Text) { options.force = true; }},
          {"--metrics", "FILE.csv", "Write every tick's metrics",
           [&](Text text) { options.metrics_file = file_name(text); }},
          table_option("--dump", "KIND=FILE.csv", "Write a kind's agents as they are at the end", options.dumps),
          table_option("--log", "NAME=FILE.csv", "Write a log's rows", options.logs),
          {"--trace", "FILE.json", "Write which thread ran what and when, for Perfetto or chrome://tracing",
           [&](Text text) { options.timeline = std::make_shared<Timeline>(file_name(text)); }},
          {"--json", "", "Print the summary as one line of JSON", [&](Text) { options.json = true; }},
      });
}

engine::RunPlan make_plan(const RunOptions& options) {
  engine::RunPlan plan = options.plan;
  if (!options.commands_file.empty()) plan.script = protocol::read_commands(options.commands_file);
  if (!options.commands_file.empty() && plan.script.empty()) {
    print_warning(options.commands_file + ": warning: this file holds no commands");
  }
  plan.on_failed_command = [](const protocol::Outcome& outcome) {
    warn_of(outcome.command,
            fmt::format("a command failed at tick {}: {}", outcome.command.tick.value_or(0), outcome.error));
  };
  return plan;
}

void print_warning(const std::string& text) {
  const std::string line = fmt::format("{}{}\n", isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "", text);
  (void)std::fputs(line.c_str(), stderr);
}

}  // namespace skein::cli
