#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skein::csv {

/// The part of a file's decoded text that may hold the table.
struct Lines {
  std::string_view text;
  int first = 1;                    ///< The number of the text's first line.
  int last = INT_MAX;               ///< No row starts below this line.
  std::string_view comment;         ///< A line that starts with this is left out, unless it is "".
  bool starts_with_header = false;  ///< Then the first line is never left out.

  void drop_first();
};

struct Separator {
  char letter = ',';
  bool runs = false;  ///< Any run of spaces and tabs counts as one, and none counts at either end of a line.
};
inline constexpr Separator kRunsOfSpaces{' ', true};

struct Cell {
  std::string_view raw;  ///< Without the quotes or stray spaces around it.
  bool quoted = false;

  /// With doubled quotes made single.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool blank() const;
};

/// A row has at least one cell. Its cells point into the text.
struct Row {
  int line = 0;
  int lines = 1;  ///< More, if a quoted cell holds line ends.
  bool after_blank = false;
  bool spaced = false;         ///< A space follows one of its separators.
  const char* flaw = nullptr;  ///< What is wrong with its quotes. That matters only if the row is part of the table.
  std::vector<Cell> cells;

  /// How many cells it has, without the blank ones at the end.
  [[nodiscard]] size_t reach() const;
};

using Rows = std::span<const Row>;

/// How many rows are enough to tell what separates the columns.
inline constexpr size_t kSampleRows = 200;

/// The first `most` rows, less the blank ones.
[[nodiscard]] std::vector<Row> split_rows(const Lines& lines, Separator separator, size_t most = SIZE_MAX);

/// The blank rows that are written `""`. That is how a table of one column keeps a row without a value.
[[nodiscard]] std::vector<Row> quoted_blank_rows(const Lines& lines, Separator separator);

/// The number of cells that most rows have, leaving out a title's.
[[nodiscard]] size_t usual_width(Rows rows);

/// "#", "%" or "//" if the text starts with one, or else "".
[[nodiscard]] std::string_view comment_mark(std::string_view text);

/// Whether a row starts with such a mark. A value may too: "#ff0000".
[[nodiscard]] bool is_marked(const Row& row);

/// Whether a line or row starts as only a comment does: with a mark and a space, or with the mark twice.
[[nodiscard]] bool is_comment(std::string_view line);
[[nodiscard]] bool is_comment(const Row& row);

/// A cell in quotes for a message, cut short if it is long.
[[nodiscard]] std::string shown(std::string_view cell);

}  // namespace skein::csv
