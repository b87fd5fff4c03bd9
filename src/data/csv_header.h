#pragma once

#include "data/csv_rows.h"

namespace skein::csv {

/// The index of the header among rows, of which there is at least one. Throws a Fault if it cannot be sure.
[[nodiscard]] size_t find_header(Rows rows, const std::string& file);

}  // namespace skein::csv
