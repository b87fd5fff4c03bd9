#include "sweep/table.h"

#include <algorithm>
#include <set>

#include "data/csv_number.h"
#include "platform/assert.h"

namespace skein::sweep {
namespace {

void write_name(CsvWriter& csv, const char* group, const std::string& bare, std::set<std::string>& taken) {
  const bool is_free = taken.insert(bare).second;
  csv.text(is_free ? bare : group + bare);
}

void write_param(CsvWriter& csv, const std::string& value, const protocol::ParamValue& type) {
  const std::optional<double> number =
      std::holds_alternative<double>(type) ? csv::parse_number(value, '.') : std::nullopt;
  if (number) {
    csv.number(number);
  } else if (std::holds_alternative<bool>(type) && (value == "true" || value == "false")) {
    csv.boolean(value == "true");
  } else {
    csv.text(value);
  }
}

class Table {
 public:
  Table(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema, const Journal& journal)
      : csv_(csv), plan_(plan), settings_(plan, schema), has_errors_(journal.progress().failed > 0) {
    for (size_t run = 0; run < plan.runs(); ++run) add_metrics(journal.result(run).metrics);
    if (metrics_.empty()) add_metrics(schema.metrics);
  }

  void write_header() const {
    std::set<std::string> taken{"seed", "error"};
    if (plan_.every_tick) taken.insert("tick");
    settings_.write_names(csv_, taken);
    if (plan_.every_tick) csv_.text("tick");
    for (const std::string& metric : metrics_) write_name(csv_, "metrics/", metric, taken);
    if (has_errors_) csv_.text("error");
    csv_.end_row();
  }

  void write_run(size_t run, const Result& result) const {
    // Where each of the table's metrics is among this run's. One that it lacks is past their end.
    std::vector<size_t> places;
    for (const std::string& metric : metrics_) {
      places.push_back(std::ranges::find(result.metrics, metric) - result.metrics.begin());
    }
    for (size_t row = 0; row < result.rows; ++row) write_measures(run, result, row, places);
    if (!result.error.empty()) write_failure(run, result.error);
  }

 private:
  void write_measures(size_t run, const Result& result, size_t row, const std::vector<size_t>& places) const {
    settings_.write_values(csv_, run);
    if (plan_.every_tick) csv_.integer(result.first_tick + static_cast<int64_t>(row));
    const size_t width = result.metrics.size();
    for (const size_t place : places) csv_.number(place < width ? result.values[(row * width) + place] : std::nullopt);
    if (has_errors_) csv_.text("");
    csv_.end_row();
  }

  void write_failure(size_t run, const std::string& error) const {
    SKEIN_ASSERT(has_errors_);
    settings_.write_values(csv_, run);
    if (plan_.every_tick) csv_.blank();
    for (size_t metric = 0; metric < metrics_.size(); ++metric) csv_.blank();
    csv_.text(error);
    csv_.end_row();
  }

  void add_metrics(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (std::ranges::find(metrics_, name) == metrics_.end()) metrics_.push_back(name);
    }
  }

  CsvWriter& csv_;
  const Plan& plan_;
  SettingsColumns settings_;
  bool has_errors_;
  std::vector<std::string> metrics_;  // Of all runs, as first seen.
};

}  // namespace

SettingsColumns::SettingsColumns(const Plan& plan, const protocol::Schema& schema) : plan_(plan) {
  for (const std::string& name : plan.varied()) types_.push_back(param_named(schema, name).initial);
}

void SettingsColumns::write_names(CsvWriter& csv, std::set<std::string>& taken) const {
  for (const std::string& name : plan_.varied()) write_name(csv, "params/", name, taken);
  csv.text("seed");
}

void SettingsColumns::write_values(CsvWriter& csv, size_t run) const {
  for (size_t param = 0; param < types_.size(); ++param) write_param(csv, plan_.value_of(run, param), types_[param]);
  csv.unsigned_integer(plan_.seed_of(run));
}

void write_table(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema, const Journal& journal) {
  const Table table(csv, plan, schema, journal);
  table.write_header();
  for (size_t run = 0; run < plan.runs(); ++run) table.write_run(run, journal.result(run));
}

}  // namespace skein::sweep
