#include "cli/run_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "platform/terminal.h"

namespace skein::cli {
namespace {

using Text = const std::string&;

void add_output_options(Subcommand& subcommand, run::OutputFiles& files) {
  subcommand.add({
      {"--record", "FILE", "Keep the run in one SQLite file, to replay, resume, view or export",
       [&](Text text) { files.recording = file_name(text); }},
      {"--record-every", "N", "Store a frame every N ticks (default: 10; 0 for the first and last only)",
       [&](Text text) { files.record_every = static_cast<int64_t>(whole_number(text)); }},
      {"--force", "", "Let --record replace a file", [&](Text) { files.replace_recording = true; }},
      {"--save", "FILE", "Save the last tick, to go on from with --from",
       [&](Text text) { files.save = file_name(text); }},
      {"--metrics", "FILE.csv", "Write every tick's metrics", [&](Text text) { files.metrics = file_name(text); }},
      table_option("--dump", "KIND=FILE.csv", "Write a kind's agents at the end, as CSV or .geojson", files.dumps),
      table_option("--log", "NAME=FILE.csv", "Write a log's rows", files.logs),
      {"--trace", "FILE.json", "Write which thread ran what and when, for Perfetto or chrome://tracing",
       [&](Text text) { files.trace = file_name(text); }},
  });
}

}  // namespace

std::string file_name(Text text) {
  if (text.empty()) throw UsageError("the file's name is missing");
  return text;
}

Option table_option(Text name, Text form, Text help, run::TableFiles& tables) {
  const auto take = [form, &tables](Text text) {
    const auto [table, file] = assignment(text, form);
    tables.push_back({table, file_name(file)});
  };
  return {.names = name, .value = form, .help = help, .take = take, .repeats = true};
}

Option recording_argument(std::string& file) {
  return {"RECORDING", "", "A file that --record or --save wrote", [&](Text text) { file = text; }};
}

Option json_option(bool& json) {
  return {"--json", "", "Print the summary as one line of JSON", [&](Text) { json = true; }};
}

Option setting_option(engine::Options& options, Text help) {
  const auto take = [&](Text text) { options.settings.push_back(assignment(text, "KEY=VALUE")); };
  return {.names = "--set", .value = "KEY=VALUE", .help = help, .take = take, .repeats = true};
}

void add_engine_options(Subcommand& subcommand, engine::Options& options) {
  options.warn = print_warning;
  subcommand.add({
      {"--threads", "T", "How many threads to use (default: every core)",
       [&](Text text) { options.threads = static_cast<int>(whole_number(text, 1, engine::kMaxThreads)); }},
      {"--no-compile", "", "Run everything on LuaJIT: the same result, slower", [&](Text) { options.compile = false; }},
      {"--gpu", "", "Run what can on an NVIDIA GPU: the same result", [&](Text) { options.gpu = engine::GpuUse::run; }},
      {"--timeout", "SECONDS", "The limit on loading, setup or any one tick (default: 60; 0 for none)",
       [&](Text text) { options.timeout_seconds = non_negative_number(text); }},
  });
}

void add_model_options(Subcommand& subcommand, engine::Options& options) {
  subcommand.add({
      {"MODEL", "", "The model's Lua file, or its pack", [&](Text text) { options.model = text; }},
      setting_option(options, "Give a param another value"),
  });
  add_engine_options(subcommand, options);
}

void add_run_options(Subcommand& subcommand, RunOptions& options) {
  run::Request& request = options.request;
  engine::RunPlan& plan = request.plan;
  subcommand.add({
      {"--ticks", "N", "The tick to stop at (default: go on until stopped)",
       [&](Text text) { plan.ticks = static_cast<int64_t>(whole_number(text)); }},
      {"--seed", "S", "The seed of every random draw (default: 1), or with --from of later ones",
       [&](Text text) {
         request.model.seed = whole_number(text, 0, std::numeric_limits<uint64_t>::max());
         request.from.reseeds = true;
       }},
  });
  add_model_options(subcommand, request.model);
  std::ranges::find(subcommand.options, "MODEL", &Option::names)->optional = true;
  subcommand.add({
      {"--from", "FILE", "Go on from a save or a recording, in place of MODEL",
       [&](Text text) { request.from.file = file_name(text); }},
      {"--at", "TICK", "The tick of --from to go on from (default: its last)",
       [&](Text text) { request.from.tick = static_cast<int64_t>(whole_number(text)); }},
      {"--rate", "HZ", fmt::format("Ticks a second, or 0 for flat out (default: {})", plan.rate),
       [&](Text text) { plan.rate = non_negative_number(text); }},
      {"--lockstep", "", "Make each tick wait until its frame has been observed", [&](Text) { plan.lockstep = true; }},
      {"--commands", "FILE", "Apply commands, one JSON object a line",
       [&](Text text) { request.commands_file = file_name(text); }},
  });
  add_output_options(subcommand, request.outputs);
  subcommand.add({json_option(options.json)});
}

void check_start(const run::Request& request) {
  if (!request.from.file.empty()) return;
  if (request.from.tick) throw UsageError("--at needs --from");
  if (request.model.model.empty()) throw UsageError("MODEL is required, unless the run starts --from a save");
}

void print_warning(const std::string& text) {
  const std::string_view clear_line = platform::stderr_is_terminal() ? "\r\x1b[K" : "";
  (void)std::fputs(fmt::format("{}{}\n", clear_line, text).c_str(), stderr);
}

}  // namespace skein::cli
