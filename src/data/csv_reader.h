#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace skein {

/// Settles what a file leaves open. The names are those of `sk.read_csv`'s options, which the errors mention.
struct CsvOptions {
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<int> header;  ///< The header's line, or 0 for none: the columns are then named "1", "2", ...
  std::optional<int> last;    ///< The table's last line.
  /// Lines that start with this are skipped. With "", none is a comment.
  std::optional<std::string> comment;
  std::string encoding;
  std::vector<std::string> text;     ///< Columns to keep as text.
  std::vector<std::string> numbers;  ///< Columns that must be numbers.
  std::vector<std::string> blank;    ///< What stands for a missing value, such as "n/a".
};

/// A blank, or a value of its column's one type.
using CsvValue = std::variant<std::monostate, double, bool, std::string>;

struct CsvColumn {
  std::string name;
  std::vector<CsvValue> values;

  bool operator==(const CsvColumn&) const = default;
};

/// Reads a table as people and spreadsheets save it (docs/data.md). There is at least one column; all are equally long.
/// Failure: whatever could be read in two ways throws a Fault with the line of `file`, the cause and the option.
[[nodiscard]] std::vector<CsvColumn> read_csv(std::string_view bytes, const std::string& file,
                                              const CsvOptions& options = {});

/// A column's name without what varies between copies of a file: letter case, spaces, hyphens and underscores.
[[nodiscard]] std::string folded_name(std::string_view name);

}  // namespace skein
