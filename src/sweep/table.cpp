#include "sweep/table.h"

#include <algorithm>
#include <set>

#include "data/csv_number.h"
#include "platform/assert.h"

namespace skein::sweep {
namespace {

class Table {
 public:
  Table(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema, const Journal& journal)
      : csv_(csv), plan_(plan), has_errors_(journal.progress().failed > 0) {
    for (const Axis& axis : plan.axes) {
      const auto param = std::ranges::find(schema.params, axis.param, &protocol::ParamInfo::name);
      types_.push_back(param == schema.params.end() ? std::string() : param->initial);
    }
    for (size_t run = 0; run < plan.runs(); ++run) add_metrics(journal.result(run).metrics);
    if (metrics_.empty()) add_metrics(schema.metrics);
  }

  void write_header() const {
    std::set<std::string> taken{"seed", "error"};
    if (plan_.every_tick) taken.insert("tick");
    const auto name = [&](const char* group, const std::string& bare) {
      const bool is_free = taken.insert(bare).second;
      csv_.text(is_free ? bare : group + bare);
    };
    for (const Axis& axis : plan_.axes) name("params/", axis.param);
    csv_.text("seed");
    if (plan_.every_tick) csv_.text("tick");
    for (const std::string& metric : metrics_) name("metrics/", metric);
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
    write_settings(run);
    if (plan_.every_tick) csv_.integer(static_cast<int64_t>(row));
    const size_t width = result.metrics.size();
    for (const size_t place : places) csv_.number(place < width ? result.values[(row * width) + place] : std::nullopt);
    if (has_errors_) csv_.text("");
    csv_.end_row();
  }

  void write_failure(size_t run, const std::string& error) const {
    SKEIN_ASSERT(has_errors_);
    write_settings(run);
    if (plan_.every_tick) csv_.blank();
    for (size_t metric = 0; metric < metrics_.size(); ++metric) csv_.blank();
    csv_.text(error);
    csv_.end_row();
  }

  void write_settings(size_t run) const {
    for (size_t axis = 0; axis < types_.size(); ++axis) write_param(plan_.value_of(run, axis), types_[axis]);
    csv_.integer(static_cast<int64_t>(plan_.seed_of(run)));
  }

  void add_metrics(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (std::ranges::find(metrics_, name) == metrics_.end()) metrics_.push_back(name);
    }
  }

  void write_param(const std::string& value, const protocol::ParamValue& type) const {
    const std::optional<double> number =
        std::holds_alternative<double>(type) ? csv::parse_number(value, '.') : std::nullopt;
    if (number) {
      csv_.number(number);
    } else if (std::holds_alternative<bool>(type) && (value == "true" || value == "false")) {
      csv_.boolean(value == "true");
    } else {
      csv_.text(value);
    }
  }

  CsvWriter& csv_;
  const Plan& plan_;
  bool has_errors_;
  std::vector<protocol::ParamValue> types_;  // By axis.
  std::vector<std::string> metrics_;         // Of all runs, as first seen.
};

}  // namespace

void write_table(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema, const Journal& journal) {
  const Table table(csv, plan, schema, journal);
  table.write_header();
  for (size_t run = 0; run < plan.runs(); ++run) table.write_run(run, journal.result(run));
}

}  // namespace skein::sweep
