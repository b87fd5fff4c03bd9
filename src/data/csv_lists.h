#pragma once

#include "data/csv_table.h"

namespace skein::csv {

/// Throws a Fault if cells of these columns, which would be read as numbers with the mark `decimal`, may as well be
/// lists of numbers: "2,3" or "102 103". Columns that the options settle are left alone.
void refuse_lists(const Table& table, std::span<const Column> numeric, char decimal, const std::string& file,
                  const CsvOptions& options);

}  // namespace skein::csv
