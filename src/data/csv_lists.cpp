// A list of ids in one cell can spell a number. It is read as one only if something shows that the file writes its
// numbers so: a cell that no list would spell, such as "2,05" or "35 337".
#include "data/csv_lists.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/fault.h"
#include "data/csv_number.h"
#include "data/npos.h"

namespace skein::csv {
namespace {

// As a program would print it: with no zero in front.
bool is_whole_number(std::string_view item) {
  if (item == "-0") return false;
  if (item.starts_with('-')) item.remove_prefix(1);
  return is_digits(item) && (item.size() == 1 || item[0] != '0');
}

// "102 103 250", where `mark` is a space.
bool is_list_of_hundreds(std::string_view cell, char mark) {
  constexpr size_t kGroup = 3;
  if (cell.find(mark) == npos) return false;
  while (true) {
    const std::string_view item = cell.substr(0, cell.find(mark));
    if (item.size() != kGroup || !is_digits(item) || item[0] == '0') return false;
    if (item.size() == cell.size()) return true;
    cell.remove_prefix(kGroup + 1);
  }
}

enum class Comma : uint8_t { says_nothing, may_join_pair, is_decimal };

Comma meaning_of_comma(std::string_view cell) {
  const size_t comma = cell.find(',');
  if (comma == npos || !parse_number(cell, ',')) return Comma::says_nothing;
  const std::string_view left = cell.substr(0, comma);
  const std::string_view right = cell.substr(comma + 1);
  if (!is_whole_number(left) || !is_whole_number(right)) return Comma::is_decimal;

  // The items of a list are of about one size. Those of "52,520008" are not.
  constexpr size_t kMostDigitsApart = 2;
  const size_t apart = std::max(left.size(), right.size()) - std::min(left.size(), right.size());
  return apart <= kMostDigitsApart ? Comma::may_join_pair : Comma::says_nothing;
}

class ListFinder {
 public:
  ListFinder(const Table& table, std::span<const Column> numeric, const std::string& file, const CsvOptions& options)
      : table_(table), numeric_(numeric), file_(file), options_(options) {}

  // Only a quoted cell is in doubt, where commas separate. Other separators are chosen to leave the comma to numbers.
  void refuse_pairs() const {
    const bool commas_separate = table_.separator == ',' || (is_one_column() && !options_.separator);
    if (options_.decimal || !commas_separate) return;

    const Row* doubtful_row = nullptr;
    const Column* doubtful_column = nullptr;
    for (const Column& column : numeric_) {
      const bool settled = lists(options_.numbers, column.name);
      for (const Row& row : table_.rows) {
        const Cell& cell = row.cells[column.index];
        const Comma meaning = meaning_of_comma(trimmed(cell.raw));
        if (meaning == Comma::is_decimal) return;
        if (meaning == Comma::may_join_pair && cell.quoted && !settled && doubtful_row == nullptr) {
          doubtful_row = &row;
          doubtful_column = &column;
        }
      }
    }
    if (doubtful_row != nullptr) refuse(*doubtful_row, *doubtful_column, ',', "decimal = \",\"");
  }

  // Whether some number sets off its thousands by `mark`, and cannot be a list.
  [[nodiscard]] bool shows_thousands(char mark) const {
    for (const Column& column : numeric_) {
      for (const Row& row : table_.rows) {
        const std::string_view cell = trimmed(row.cells[column.index].raw);
        if (cell.find(mark) != npos && !is_list_of_hundreds(cell, mark) && is_number(cell)) return true;
      }
    }
    return false;
  }

  // A column is in doubt if it has nothing but whole numbers and what may be lists of them.
  void refuse_groups(const Column& column, char mark, char decimal) const {
    const bool kept_whole = mark == ' ' && is_one_column() && options_.separator;
    const bool mark_is_known = mark == ',' && options_.decimal;
    if (kept_whole || mark_is_known || lists(options_.numbers, column.name)) return;

    const Row* doubtful = nullptr;
    for (const Row& row : table_.rows) {
      const std::string_view cell = trimmed(row.cells[column.index].raw);
      if (is_list_of_hundreds(cell, mark)) {
        if (doubtful == nullptr) doubtful = &row;
      } else if (!is_digits(cell) && is_number(cell)) {
        return;
      }
    }
    if (doubtful == nullptr || shows_thousands(mark)) return;
    refuse(*doubtful, column, decimal, fmt::format("numbers = {{ {} }}", shown(column.name)));
  }

 private:
  [[nodiscard]] bool is_one_column() const { return table_.header.cells.size() == 1; }

  [[noreturn]] void refuse(const Row& row, const Column& column, char decimal, const std::string& option) const {
    const std::string_view cell = row.cells[column.index].raw;
    throw Fault(fmt::format("{} could be the number {} or a list\n"
                            "Give {} for the first, or text = {{ {} }} for the second.",
                            shown(cell), parse_number(cell, decimal).value_or(0), option, shown(column.name)),
                {file_, row.line});
  }

  const Table& table_;
  const std::span<const Column> numeric_;
  const std::string& file_;
  const CsvOptions& options_;
};

}  // namespace

void refuse_lists(const Table& table, std::span<const Column> numeric, char decimal, const std::string& file,
                  const CsvOptions& options) {
  const ListFinder finder(table, numeric, file, options);
  if (decimal == ',') finder.refuse_pairs();
  for (const Column& column : numeric) {
    finder.refuse_groups(column, ' ', decimal);
    if (decimal == '.') finder.refuse_groups(column, ',', decimal);
  }
}

}  // namespace skein::csv
