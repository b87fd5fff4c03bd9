#include "serve/tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/csv_tables.h"

namespace skein::serve {
namespace {

void write_history(CsvWriter& csv, const History& history, const std::vector<std::string>& names,
                   std::optional<int> future) {
  std::vector<size_t> columns;
  columns.reserve(names.size());
  for (const std::string& name : names)
    columns.push_back(std::ranges::find(history.names(), name) - history.names().begin());
  for (const History::Row& row : history.rows()) {
    if (future) csv.integer(*future);
    csv.integer(row.tick);
    for (const size_t column : columns) csv.number(column < row.metrics.size() ? row.metrics[column] : std::nullopt);
    csv.end_row();
  }
}

void write_header(CsvWriter& csv, const std::vector<std::string>& names) {
  csv.text("tick");
  for (const std::string& name : names) csv.text(name);
  csv.end_row();
}

std::string log_header(const protocol::Schema& schema, int log) {
  CsvWriter csv;
  csv.text("tick");
  write_column_names(csv, schema, log);
  csv.end_row();
  return csv.take();
}

}  // namespace

std::string metrics_csv(const History& history) {
  CsvWriter csv;
  write_header(csv, history.names());
  write_history(csv, history, history.names(), std::nullopt);
  return csv.take();
}

std::string futures_csv(const std::map<int, const History*>& futures) {
  History all;
  for (const auto& [number, history] : futures) all.expect(history->names());
  CsvWriter csv;
  csv.text("future");
  write_header(csv, all.names());
  for (const auto& [number, history] : futures) write_history(csv, *history, all.names(), number);
  return csv.take();
}

int table_named(const protocol::Schema& schema, const std::string& name) {
  const auto found = std::ranges::find(schema.kinds, name, &protocol::KindInfo::name);
  if (found == schema.kinds.end()) throw Fault(fmt::format("there is no kind or log '{}'", name));
  return static_cast<int>(found - schema.kinds.begin());
}

std::string kind_csv(const protocol::Frame& frame, int kind) {
  CsvWriter csv;
  write_column_names(csv, *frame.schema, kind);
  csv.end_row();
  for (size_t row = 0; row < frame.kinds[kind].count; ++row) {
    write_cells(csv, frame, kind, row);
    csv.end_row();
  }
  return csv.take();
}

LogCsv::LogCsv(const protocol::Schema& schema, int log)
    : name_(schema.kinds[log].name), header_(log_header(schema, log)), text_(header_) {}

void LogCsv::add(const protocol::Frame& frame) {
  const std::vector<protocol::KindInfo>& kinds = frame.schema->kinds;
  const auto found = std::ranges::find(kinds, name_, &protocol::KindInfo::name);
  const auto log = static_cast<int>(found - kinds.begin());
  if (found == kinds.end() || frame.kinds[log].count == 0 || log_header(*frame.schema, log) != header_) return;
  CsvWriter csv;
  for (size_t row = 0; row < frame.kinds[log].count; ++row) {
    csv.integer(frame.tick);
    write_cells(csv, frame, log, row);
    csv.end_row();
  }
  text_ += csv.take();
}

}  // namespace skein::serve
