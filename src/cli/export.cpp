#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/outputs.h"
#include "cli/subcommands.h"
#include "protocol/csv_tables.h"
#include "record/recording.h"

namespace skein::cli {
namespace {

using protocol::Frame;
using record::Recording;
using Tables = std::vector<std::pair<std::string, std::string>>;
using Text = const std::string&;

struct ExportOptions {
  std::string recording;
  std::string metrics_file;
  Tables logs, frames, dumps;
  std::optional<int64_t> tick;
};

void write_rows(CsvWriter& csv, const Frame& frame, int kind, bool with_tick) {
  for (size_t row = 0; row < frame.kinds[kind].count; ++row) {
    if (with_tick) csv.integer(frame.tick);
    protocol::write_cells(csv, frame, kind, row);
    csv.end_row();
  }
}

template <class WriteRows>
void write_tables(const Recording& recording, const Tables& tables, bool logs, bool with_tick, const WriteRows& write) {
  for (const auto& [name, file] : tables) {
    const int kind = find_table(*recording.schema(), name, logs);
    CsvWriter csv(file);
    if (with_tick) csv.text("tick");
    protocol::write_column_names(csv, *recording.schema(), kind);
    csv.end_row();
    write(csv, kind);
    csv.close();
  }
}

void check_request(const ExportOptions& options, const Recording& recording) {
  std::vector<std::string> files;
  if (!options.metrics_file.empty()) files.push_back(options.metrics_file);
  for (const Tables* tables : {&options.logs, &options.frames, &options.dumps}) {
    for (const auto& [name, file] : *tables) {
      find_table(*recording.schema(), name, tables == &options.logs);
      files.push_back(file);
    }
  }
  check_output_files(files, {options.recording});
  const std::vector<int64_t>& stored = recording.frame_ticks();
  if (!options.tick || std::ranges::binary_search(stored, *options.tick)) return;
  const auto after = std::ranges::upper_bound(stored, *options.tick);
  throw Fault(fmt::format("tick {} has no stored frame\nThe one before is at tick {}{}.", *options.tick, after[-1],
                          after == stored.end() ? "" : fmt::format(", and the next at tick {}", *after)),
              {options.recording});
}

int export_tables(ExportOptions options) {
  if (options.tick && options.dumps.empty()) throw UsageError("--tick needs --dump");
  if (options.metrics_file.empty() && options.logs.empty() && options.frames.empty() && options.dumps.empty())
    options.metrics_file += '-';
  const Recording recording(options.recording);
  check_request(options, recording);
  if (!options.metrics_file.empty()) {
    CsvWriter csv(options.metrics_file);
    protocol::write_metric_names(csv, *recording.schema());
    recording.for_each_metrics([&](const Frame& frame) { protocol::write_metrics(csv, frame); });
    csv.close();
  }
  write_tables(recording, options.logs, true, true, [&](CsvWriter& csv, int log) {
    recording.for_each_logged(log, [&](const Frame& frame) { write_rows(csv, frame, log, true); });
  });
  write_tables(recording, options.frames, false, true, [&](CsvWriter& csv, int kind) {
    for (const int64_t tick : recording.frame_ticks()) write_rows(csv, *recording.frame(tick), kind, true);
  });
  const int64_t tick = options.tick.value_or(recording.frame_ticks().back());
  write_tables(recording, options.dumps, false, false,
               [&](CsvWriter& csv, int kind) { write_rows(csv, *recording.frame(tick), kind, false); });
  if (!options.dumps.empty() && !options.tick && tick < recording.last_tick()) {
    print_warning(fmt::format("warning: --dump gives tick {}, the last stored frame; the recording goes on to tick {}",
                              tick, recording.last_tick()));
  }
  return 0;
}

}  // namespace

Subcommand export_subcommand() {
  const auto shared = std::make_shared<ExportOptions>();
  ExportOptions& options = *shared;
  Subcommand subcommand{"export", "Write a recording's metrics, logs or frames as CSV"};
  subcommand.options = {
      {"RECORDING", "", "A file that --record wrote", [&](Text text) { options.recording = text; }},
      {"--metrics", "FILE.csv",
       "Write every tick's metrics (default: to standard output, if nothing else is asked for)",
       [&](Text text) { options.metrics_file = file_name(text); }},
      table_option("--log", "NAME=FILE.csv", "Write a log's rows", options.logs),
      table_option("--frames", "KIND=FILE.csv", "Write a kind's agents in every stored frame", options.frames),
      table_option("--dump", "KIND=FILE.csv", "Write a kind's agents in one stored frame", options.dumps),
      {"--tick", "N", "The frame for --dump (default: the last)",
       [&](Text text) { options.tick = static_cast<int64_t>(whole_number(text)); }},
  };
  subcommand.run = [shared] { return export_tables(*shared); };
  return subcommand;
}

}  // namespace skein::cli
