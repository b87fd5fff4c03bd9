#pragma once

#include "data/csv_reader.h"
#include "data/csv_rows.h"

namespace skein::csv {

struct Column {
  std::string name;
  size_t index = 0;  ///< Of its cell in each row.
};

/// Where a file's rows and columns are, before any cell is given a meaning.
/// Lifetime: its cells point into the text.
struct Table {
  char separator = ',';
  Row header;                   ///< The first row, if the file has no header.
  std::vector<Column> columns;  ///< At least one, from left to right.
  std::vector<Row> rows;        ///< Each has a cell for every column.
};

/// Finds the table in decoded text. Throws a Fault, placed in `file`, if it is ragged or could be cut in two ways.
[[nodiscard]] Table find_table(std::string_view text, const std::string& file, const CsvOptions& options);

/// Whether a list of columns in the options has this one, by `folded_name`.
[[nodiscard]] bool lists(const std::vector<std::string>& names, std::string_view name);

/// Whether a cell begins with an apostrophe that CsvWriter would have put there.
[[nodiscard]] bool is_guarded(std::string_view cell);

}  // namespace skein::csv
