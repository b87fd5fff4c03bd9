#pragma once

#include "data/csv_rows.h"

namespace skein::csv {

/// The index of the header among rows, of which there is at least one. Throws a Fault if it cannot be sure.
/// Rows that look like comments are taken for such only if `find_comments`.
[[nodiscard]] size_t find_header(Rows rows, bool find_comments, const std::string& file);

/// How many rows at the top of a table without a header are comments: never all. Throws a Fault if it cannot be sure.
[[nodiscard]] size_t count_comments(Rows rows, const std::string& file);

/// Whether each row begins with a name of its own, for which the header has no cell. R writes tables so.
[[nodiscard]] bool has_row_names(const Row& header, Rows rows, char separator);

/// Whether a row has words, and no numbers but years.
[[nodiscard]] bool is_all_names(const Row& row);

/// The surest sign that the first row is a header: a word with nothing but numbers below it.
[[nodiscard]] bool heads_numbers(Rows rows);

/// Whether the first cells of the rows are 1, 2, 3, ...
[[nodiscard]] bool counts_from_one(Rows rows);

}  // namespace skein::csv
