#include "sweep/gathered.h"

#include <algorithm>
#include <set>

#include "protocol/csv_tables.h"
#include "sweep/table.h"

namespace skein::sweep {
namespace {

constexpr size_t kMostBytes = size_t{1} << 30U;

// Takes the first row off text that a CsvWriter made, and gives its cells as they are written, with any quotes.
void take_row(std::string_view& text, std::vector<std::string_view>& cells) {
  cells.clear();
  bool quoted = false;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (quoted || (text[at] != ',' && text[at] != '\n')) continue;
    cells.push_back(text.substr(start, at - start));
    start = at + 1;
    if (text[at] == '\n') break;
  }
  text.remove_prefix(start);
}

std::string header_of(const protocol::Schema& schema, int kind) {
  CsvWriter csv;
  if (schema.kinds[kind].role == protocol::Role::log) csv.text("tick");
  write_column_names(csv, schema, kind);
  csv.end_row();
  return csv.take();
}

int kind_of(const Gathering& gathering, const protocol::Schema& schema) {
  const auto found = std::ranges::find(schema.kinds, gathering.output.table, &protocol::KindInfo::name);
  if (found == schema.kinds.end() || (found->role == protocol::Role::log) != gathering.is_log) return -1;
  return int(found - schema.kinds.begin());
}

// The fields may depend on params, so the table has the columns of all runs, and each leaves blank those it lacks.
class GatheredTable {
 public:
  GatheredTable(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema)
      : csv_(csv), settings_(plan, schema) {}

  void add_columns(std::string_view text) {
    take_row(text, cells_);
    for (const std::string_view name : cells_) {
      if (std::ranges::find(columns_, name) == columns_.end()) columns_.emplace_back(name);
    }
  }

  [[nodiscard]] bool has_columns() const { return !columns_.empty(); }

  void write_header(const std::string& table) const {
    std::set<std::string> taken{"seed"};
    CsvWriter first;
    settings_.write_names(first, taken);
    std::string line = first.take();
    for (const std::string& name : columns_) line += taken.contains(name) ? "," + table + "/" + name : "," + name;
    csv_.rows(line + "\n");
  }

  void write_run(size_t run, std::string_view text) {
    take_row(text, cells_);
    // Where each of the table's columns is among this run's. One that it lacks is past their end.
    std::vector<size_t> places;
    for (const std::string& name : columns_) places.push_back(std::ranges::find(cells_, name) - cells_.begin());
    CsvWriter first;
    settings_.write_values(first, run);
    const std::string settings = first.take();

    std::string line;
    while (!text.empty()) {
      take_row(text, cells_);
      line = settings;
      for (const size_t place : places) {
        line += ',';
        if (place < cells_.size()) line += cells_[place];
      }
      line += '\n';
      csv_.rows(line);
    }
  }

 private:
  CsvWriter& csv_;
  SettingsColumns settings_;
  std::vector<std::string> columns_;  // As first seen.
  std::vector<std::string_view> cells_;
};

}  // namespace

Gatherer::Gatherer(const Plan& plan, const protocol::Schema& schema, Result& result) : plan_(plan), result_(result) {
  for (const Gathering& gathering : plan.gatherings) {
    const int kind = kinds_.emplace_back(kind_of(gathering, schema));
    result.tables.push_back(kind < 0 ? "" : header_of(schema, kind));
    has_logs_ = has_logs_ || gathering.is_log;
    if (kind >= 0 && !gathering.is_log) request_kind(closing_request_, schema, kind);
  }
}

void Gatherer::add_tick(const protocol::Frame& frame) { add_rows(frame, true); }

void Gatherer::add_end(const protocol::Frame& frame) { add_rows(frame, false); }

void Gatherer::add_rows(const protocol::Frame& frame, bool of_logs) {
  for (size_t table = 0; table < kinds_.size(); ++table) {
    const int kind = kinds_[table];
    if (kind < 0 || plan_.gatherings[table].is_log != of_logs) continue;
    CsvWriter csv;
    for (size_t row = 0; row < frame.kinds[kind].count; ++row) {
      if (of_logs) csv.integer(frame.tick);
      write_cells(csv, frame, kind, row);
      csv.end_row();
    }

    const std::string rows = csv.take();
    bytes_ += rows.size();
    if (bytes_ > kMostBytes) throw Fault("this run's logs and dumps are over the limit of 1 GiB");
    result_.tables[table] += rows;
  }
}

void write_gathered(CsvWriter& csv, const Plan& plan, size_t gathering, const protocol::Schema& schema,
                    const Journal& journal) {
  // A run that failed to load has no tables.
  const auto text_of = [&](size_t run) {
    Result result = journal.result(run);
    return gathering < result.tables.size() ? std::move(result.tables[gathering]) : "";
  };
  GatheredTable table(csv, plan, schema);
  for (size_t run = 0; run < plan.runs(); ++run) table.add_columns(text_of(run));
  if (!table.has_columns()) table.add_columns(header_of(schema, kind_of(plan.gatherings[gathering], schema)));
  table.write_header(plan.gatherings[gathering].output.table);
  for (size_t run = 0; run < plan.runs(); ++run) table.write_run(run, text_of(run));
}

}  // namespace skein::sweep
