#pragma once

#include "data/csv_reader.h"
#include "data/csv_rows.h"

namespace skein::csv {

/// How well the best of the other separators does.
struct Rival {
  int lines = 0;  ///< That it puts into a table. 0 if it leaves one column.
  bool well_quoted = false;
};

/// Whether spaces separate the columns, as NumPy and R write them, rather than stand inside cells.
/// Throws a Fault where both are likely.
[[nodiscard]] bool spaces_separate(const Lines& lines, Rival rival, const std::string& file, const CsvOptions& options);

}  // namespace skein::csv
