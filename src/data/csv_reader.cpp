// Gives each column of a table one type, and each cell its value.
#include "data/csv_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/fault.h"
#include "data/csv_lists.h"
#include "data/csv_number.h"
#include "data/csv_table.h"
#include "data/npos.h"
#include "data/text_file.h"
#include "data/unicode.h"

namespace skein {
namespace {

using csv::Cell;
using csv::Row;
using csv::shown;

enum class Type : uint8_t { text, number, boolean };

struct Column : csv::Column {
  Type type = Type::text;
};

// A cell that shows something about the whole file. Line 0 is none.
struct Witness {
  std::string_view cell;
  int line = 0;

  [[nodiscard]] bool found() const { return line > 0; }
  void keep_first(std::string_view other_cell, int other_line) {
    if (!found()) *this = {other_cell, other_line};
  }
};

// The first numbers that can be read only with a decimal point, only with a decimal comma, and with either.
struct DecimalMarks {
  Witness point;
  Witness comma;
  Witness either;
};

// Whether a column's last value is the sum of the others, give or take their rounding.
bool adds_up(const CsvColumn& column) {
  constexpr double kRounding = 0.01;
  const auto* total = std::get_if<double>(&column.values.back());
  if (total == nullptr) return false;
  double sum = 0;
  for (const CsvValue& value : std::span(column.values).first(column.values.size() - 1)) {
    if (const auto* number = std::get_if<double>(&value)) sum += *number;
  }
  return std::abs(sum - *total) <= std::abs(sum) * kRounding;
}

class ValueReader {
 public:
  ValueReader(const csv::Table& table, const std::string& file, const CsvOptions& options)
      : table_(table), file_(file), options_(options) {
    for (const csv::Column& column : table.columns) columns_.push_back({column, type_of(column)});
    decimal_ = options.decimal ? *options.decimal : find_decimal();

    std::vector<csv::Column> numeric;
    for (const Column& column : columns_) {
      if (column.type == Type::number) numeric.push_back({column.name, column.index});
    }
    csv::refuse_lists(table, numeric, decimal_, file, options);
  }

  [[nodiscard]] std::vector<CsvColumn> read() const {
    std::vector<CsvColumn> read;
    for (const Column& column : columns_) {
      std::vector<CsvValue> values;
      values.reserve(table_.rows.size());
      for (const Row& row : table_.rows) values.push_back(value_of(row, column));
      read.push_back({column.name, std::move(values)});
    }
    if (!options_.last) refuse_totals(read);
    return read;
  }

 private:
  [[nodiscard]] bool is_missing(const Cell& cell) const {
    return cell.blank() || std::ranges::find(options_.blank, csv::trimmed(cell.raw)) != options_.blank.end();
  }

  [[nodiscard]] size_t count_words(const csv::Column& column) const {
    return std::ranges::count_if(table_.rows, [&](const Row& row) {
      const Cell& cell = row.cells[column.index];
      return !is_missing(cell) && !csv::is_number(cell.raw) && csv::is_wordy(cell.raw);
    });
  }

  // Whether `inf` and `nan` are words here: there are no numbers in digits, and there are other words, or they have
  // quotes where the column's name has none.
  [[nodiscard]] bool only_spells_numbers(const csv::Column& column) const {
    const bool name_is_bare = !table_.header.cells[column.index].quoted;
    bool quoted = false;
    for (const Row& row : table_.rows) {
      const Cell& cell = row.cells[column.index];
      if (is_missing(cell) || !csv::is_number(cell.raw)) continue;
      if (!csv::is_number_in_letters(cell.raw)) return false;
      if (cell.quoted) quoted = true;
    }
    return (quoted && name_is_bare) || count_words(column) > 0;
  }

  // The type of most cells. One that does not fit it is refused later, rather than turning a column of numbers to text.
  [[nodiscard]] Type type_of(const csv::Column& column) const {
    if (csv::lists(options_.text, column.name)) return Type::text;
    if (csv::lists(options_.numbers, column.name)) return Type::number;

    size_t filled = 0;
    size_t numbers = 0;
    size_t truths = 0;
    for (const Row& row : table_.rows) {
      const Cell& cell = row.cells[column.index];
      if (is_missing(cell)) continue;
      if (csv::is_guarded(cell.raw) || csv::is_code(cell.raw)) return Type::text;
      ++filled;
      if (csv::is_number(cell.raw)) {
        ++numbers;
      } else if (csv::parse_truth(cell.raw).has_value()) {
        ++truths;
      }
    }

    if (truths * 2 > filled) return Type::boolean;
    if (numbers == 0 || only_spells_numbers(column)) return Type::text;
    if (numbers * 2 >= filled) return Type::number;
    return numbers >= count_words(column) ? Type::number : Type::text;
  }

  [[nodiscard]] DecimalMarks survey_decimal_marks() const {
    DecimalMarks marks;
    for (const Row& row : table_.rows) {
      for (const Column& column : columns_) {
        const Cell& cell = row.cells[column.index];
        if (column.type != Type::number || cell.raw.find_first_of(".,") == npos || is_missing(cell)) continue;

        // Nobody sets off thousands by points in a file that commas separate.
        const bool comma_possible = table_.separator != ',' || cell.raw.find(',') != npos;
        const bool with_comma = comma_possible && csv::parse_number(cell.raw, ',').has_value();
        const bool with_point = csv::parse_number(cell.raw, '.').has_value();
        if (with_point && with_comma) {
          marks.either.keep_first(cell.raw, row.line);
        } else if (with_point) {
          marks.point.keep_first(cell.raw, row.line);
        } else if (with_comma) {
          marks.comma.keep_first(cell.raw, row.line);
        }
      }
    }
    return marks;
  }

  // "1,234" is settled by any number in the file that can be read in one way only, such as "0,5".
  [[nodiscard]] char find_decimal() const {
    const auto [point, comma, either] = survey_decimal_marks();
    if (point.found() && comma.found()) {
      throw Fault(
          fmt::format("{} has a decimal comma, but {} on line {} has a decimal point\n"
                      "Use one of them throughout, or give text = {{ \"COLUMN\" }} for a column that is not numbers.",
                      shown(comma.cell), shown(point.cell), point.line),
          {file_, comma.line});
    }
    if (!point.found() && !comma.found() && either.found()) {
      throw Fault(
          fmt::format("{} could be {} or {}\nGive decimal = \".\" for the first, or decimal = \",\" for the second.\n"
                      "If it is a list, give text = {{ \"COLUMN\" }}.",
                      shown(either.cell), csv::parse_number(either.cell, '.').value_or(0),
                      csv::parse_number(either.cell, ',').value_or(0)),
          {file_, either.line});
    }
    return comma.found() ? ',' : '.';
  }

  [[nodiscard]] CsvValue value_of(const Row& row, const Column& column) const {
    const Cell& cell = row.cells[column.index];
    if (is_missing(cell)) return {};
    if (column.type == Type::text) {
      std::string text = cell.text();
      if (csv::is_guarded(cell.raw)) text.erase(0, 1);
      return text;
    }
    if (column.type == Type::number) {
      if (const auto number = csv::parse_number(cell.raw, decimal_)) return *number;
    } else if (const auto truth = csv::parse_truth(cell.raw)) {
      return *truth;
    }
    refuse_odd_cell(row, column);
  }

  [[noreturn]] void refuse_odd_cell(const Row& row, const Column& column) const {
    const char* expected = column.type == Type::number ? "a number" : "true or false";
    std::string cause = fmt::format(
        "{0} is not {2}, unlike the rest of column {1}\n"
        "Correct it, or give blank = {{ {0} }} if it means no value, or text = {{ {1} }}.",
        shown(row.cells[column.index].raw), shown(column.name), expected);
    const bool like_header = std::ranges::none_of(row.cells, [](const Cell& each) { return csv::is_number(each.raw); });
    if (csv::is_marked(row) && row.cells[0].raw.find(' ') != npos) {
      cause += fmt::format("\nIf this line is a comment, give comment = \"{}\".", csv::comment_mark(row.cells[0].raw));
    } else if (like_header) {
      cause += fmt::format("\nIf this line is the header, give header = {}.", row.line);
    }
    throw Fault(cause, {file_, row.line});
  }

  void refuse_totals(const std::vector<CsvColumn>& read) const {
    static const std::set<std::string> labels{"total", "totals", "total:", "grandtotal", "sum", "summe", "gesamt"};
    const auto is_label = [](const Cell& cell) { return labels.contains(folded_name(cell.raw)); };
    if (table_.rows.size() < 2) return;
    const Row& last = table_.rows.back();
    if (std::ranges::none_of(last.cells, is_label) || std::ranges::none_of(read, adds_up)) return;
    throw Fault(fmt::format("this line looks like the total of those above\n"
                            "Give last = {} to leave it out, or last = {} to keep it.",
                            last.line - 1, last.line),
                {file_, last.line});
  }

  const csv::Table& table_;
  const std::string& file_;
  const CsvOptions& options_;
  std::vector<Column> columns_;
  char decimal_ = '.';
};

}  // namespace

std::vector<CsvColumn> read_csv(std::string_view bytes, const std::string& file, const CsvOptions& options) {
  const std::string text = decode_data(bytes, file, options.encoding);
  const csv::Table table = csv::find_table(text, file, options);
  return ValueReader(table, file, options).read();
}

std::string folded_name(std::string_view name) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  constexpr std::string_view kIgnored = " _-\n";
  const std::string small = lower_case(name);
  std::string folded;
  std::string_view rest = small;
  while (!rest.empty()) {
    if (rest.starts_with(kNoBreakSpace)) {
      rest.remove_prefix(kNoBreakSpace.size());
      continue;
    }
    if (kIgnored.find(rest[0]) == npos) folded += rest[0];
    rest.remove_prefix(1);
  }
  return folded;
}

}  // namespace skein
