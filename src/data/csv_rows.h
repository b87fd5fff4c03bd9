#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skein::csv {

struct Cell {
  std::string_view raw;  ///< Without the quotes or stray spaces around it.
  bool quoted = false;

  /// With doubled quotes made single.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool blank() const;
};

/// A row with something in it. Its cells point into the text.
struct Row {
  int line = 0;
  bool after_blank = false;
  const char* flaw = nullptr;  ///< What is wrong with its quotes. That matters only if the row is part of the table.
  std::vector<Cell> cells;

  /// How many cells it has, without the blank ones at the end.
  [[nodiscard]] size_t reach() const;
};

using Rows = std::span<const Row>;

/// The first `most` rows of decoded text, less the blank ones.
[[nodiscard]] std::vector<Row> split_rows(std::string_view text, int first_line, char separator,
                                          size_t most = SIZE_MAX);

/// The number of cells that most rows have, leaving out a title's.
[[nodiscard]] size_t usual_width(Rows rows);

/// A cell in quotes for a message, cut short if it is long.
[[nodiscard]] std::string shown(std::string_view cell);

}  // namespace skein::csv
