#pragma once

#include "data/csv_reader.h"
#include "data/csv_rows.h"

namespace skein::csv {

/// Comma, semicolon, tab, bar or spaces: whichever makes a table of the lines. Throws a Fault if that is not clear.
[[nodiscard]] Separator find_separator(const Lines& lines, const std::string& file, const CsvOptions& options);

/// The separator that an option or the file names. A space means runs of spaces, unless the rows are more even when
/// two spaces have a blank cell between them.
[[nodiscard]] Separator named_separator(const Lines& lines, char letter);

}  // namespace skein::csv
