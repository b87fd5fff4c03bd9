#pragma once

#include "data/csv_writer.h"
#include "protocol/schema.h"
#include "sweep/journal.h"

namespace skein::sweep {

/// Writes every run's rows, in the plan's order: the varied params, `seed`, `tick` if each has a row, the metrics, and
/// `error` if any run failed. The schema gives the params' types.
void write_table(CsvWriter& csv, const Plan& plan, const protocol::Schema& schema, const Journal& journal);

}  // namespace skein::sweep
