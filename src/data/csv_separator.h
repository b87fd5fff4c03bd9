#pragma once

#include "data/csv_rows.h"

namespace skein::csv {

/// Comma, semicolon or tab: whichever cuts the rows most evenly. Throws a Fault if two do equally well.
[[nodiscard]] char find_separator(std::string_view text, int first_line, const std::string& file);

}  // namespace skein::csv
