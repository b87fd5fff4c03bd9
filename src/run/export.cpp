#include "run/export.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/csv_tables.h"
#include "record/recording.h"
#include "run/csv_outputs.h"
#include "run/file_guard.h"
#include "run/whole_file.h"

namespace skein::run {
namespace {

using protocol::Frame;
using record::Recording;

void check_names_and_files(const ExportRequest& request, const protocol::Schema& schema) {
  for (const TableFile& log : request.logs) find_log(schema, log.table);
  for (const TableFile& frames : request.frames) find_kind(schema, frames.table);
  for (const TableFile& dump : request.dumps) find_kind(schema, dump.table);

  FileGuard guard;
  guard.add_input_recording(request.recording);
  if (!request.metrics.empty()) guard.add_output(request.metrics);
  for (const TableFiles* tables : {&request.logs, &request.frames, &request.dumps}) {
    for (const TableFile& table : *tables) guard.add_output(table.file);
  }
}

void export_metrics(const Recording& recording, const std::string& file) {
  write_csv_file(file, [&](CsvWriter& csv) {
    protocol::write_metric_names(csv, *recording.schema());
    recording.for_each_metrics([&](const Frame& frame) { protocol::write_metrics(csv, frame); });
  });
}

void export_log(const Recording& recording, const TableFile& output) {
  const int log = find_log(*recording.schema(), output.table);
  write_csv_file(output.file, [&](CsvWriter& csv) {
    write_names_after_tick(csv, *recording.schema(), log);
    recording.for_each_logged(log, [&](const Frame& frame) { write_rows_after_tick(csv, frame, log); });
  });
}

void export_frames(const Recording& recording, const TableFile& output) {
  const int kind = find_kind(*recording.schema(), output.table);
  write_csv_file(output.file, [&](CsvWriter& csv) {
    write_names_after_tick(csv, *recording.schema(), kind);
    for (const int64_t tick : recording.frame_ticks()) write_rows_after_tick(csv, *recording.frame(tick), kind);
  });
}

void export_dumps(const Recording& recording, const ExportRequest& request) {
  const int64_t tick = request.tick.value_or(recording.frame_ticks().back());
  const std::shared_ptr<const Frame> frame = recording.frame(tick);
  for (const TableFile& dump : request.dumps) write_dump(dump.file, *frame, find_kind(*recording.schema(), dump.table));

  if (!request.tick && tick < recording.last_tick() && request.warn) {
    request.warn(fmt::format("warning: --dump gives tick {}, the last stored frame; the recording goes on to tick {}",
                             tick, recording.last_tick()));
  }
}

}  // namespace

void check_has_frame(const Recording& recording, int64_t tick) {
  const std::vector<int64_t>& stored = recording.frame_ticks();
  if (std::ranges::binary_search(stored, tick)) return;

  const auto after = std::ranges::upper_bound(stored, tick);
  std::string nearest;
  if (after != stored.begin()) nearest = fmt::format("\nThe one before is at tick {}", *std::prev(after));
  if (after != stored.begin() && after != stored.end()) nearest += fmt::format(", and the next at tick {}", *after);
  throw Fault(fmt::format("tick {} has no stored frame{}.", tick, nearest), {recording.path()});
}

void export_tables(const ExportRequest& request) {
  const Recording recording(request.recording);
  check_names_and_files(request, *recording.schema());
  if (request.tick) check_has_frame(recording, *request.tick);

  if (!request.metrics.empty()) export_metrics(recording, request.metrics);
  for (const TableFile& log : request.logs) export_log(recording, log);
  for (const TableFile& frames : request.frames) export_frames(recording, frames);
  if (!request.dumps.empty()) export_dumps(recording, request);
}

}  // namespace skein::run
