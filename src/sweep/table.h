#pragma once

#include <set>

#include "data/csv_writer.h"
#include "protocol/schema.h"
#include "sweep/journal.h"

namespace skein::sweep {

/// The columns that every table of a sweep starts with: the varied params, and `seed`.
class SettingsColumns {
 public:
  /// The schema gives the params' types.
  SettingsColumns(const Plan& plan, const protocol::Schema& schema);

  /// A name that is `taken` becomes "params/NAME", and the others are added to those.
  void write_names(CsvWriter& csv, std::set<std::string>& taken) const;
  void write_values(CsvWriter& csv, size_t run) const;

 private:
  const Plan& plan_;
  std::vector<protocol::ParamValue> types_;  // By varied param.
};

/// Writes every run's rows, in the plan's order: the varied params, `seed`, `tick` if each has a row, the metrics, and
/// `error` if any run failed.
void write_table(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema, const Journal& journal);

}  // namespace skein::sweep
