#include "run/export.h"

#include <memory>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/terminal.h"

namespace skein::cli {
namespace {

using Text = const std::string&;

int export_as_asked(run::ExportRequest request) {
  if (request.tick && request.dumps.empty()) throw UsageError("--tick needs --dump");
  const bool asks_for_a_table = !request.logs.empty() || !request.frames.empty() || !request.dumps.empty();
  if (request.metrics.empty() && !asks_for_a_table) request.metrics.push_back('-');

  const Terminal terminal(Terminal::Bar::hidden);  // A signal then leaves no draft behind.
  run::export_tables(request);
  return 0;
}

}  // namespace

Subcommand export_subcommand() {
  const auto shared = std::make_shared<run::ExportRequest>();
  run::ExportRequest& request = *shared;
  request.warn = print_warning;

  Subcommand subcommand{"export", "Write a recording's metrics, logs or frames as CSV"};
  subcommand.add({
      recording_argument(request.recording),
      {"--metrics", "FILE.csv",
       "Write every tick's metrics (default: to standard output, if nothing else is asked for)",
       [&](Text text) { request.metrics = file_name(text); }},
      table_option("--log", "NAME=FILE.csv", "Write a log's rows", request.logs),
      table_option("--frames", "KIND=FILE.csv", "Write a kind's agents in every stored frame", request.frames),
      table_option("--dump", "KIND=FILE.csv", "Write a kind's agents in one frame, as CSV or .geojson", request.dumps),
      {"--tick", "N", "The frame for --dump (default: the last)",
       [&](Text text) { request.tick = static_cast<int64_t>(whole_number(text)); }},
  });
  subcommand.run = [shared] { return export_as_asked(*shared); };
  return subcommand;
}

}  // namespace skein::cli
