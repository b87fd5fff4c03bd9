#include "data/csv_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/fault.h"
#include "data/csv_number.h"
#include "data/csv_rows.h"
#include "data/csv_writer.h"
#include "data/text_file.h"

namespace skein {
namespace {

using csv::Cell;
using csv::Row;

enum class Type : uint8_t { text, number, boolean };

struct Column {
  std::string name;
  size_t index = 0;
  Type type = Type::text;
};

bool is_guarded(std::string_view cell) { return cell.starts_with('\'') && needs_text_guard(cell); }

std::optional<bool> truth_of(std::string_view cell) {
  cell = csv::trimmed(cell);
  if (cell == "true" || cell == "TRUE" || cell == "True") return true;
  if (cell == "false" || cell == "FALSE" || cell == "False") return false;
  return std::nullopt;
}

// False for what stands among numbers without making the column text: "n/a", "#DIV/0!", "(12)", "-".
bool is_wordy(std::string_view cell) {
  static const std::set<std::string> missing{"na", "n/a", "null", "none"};
  const auto letter = [](char each) {
    return each < 0 || (each >= 'A' && each <= 'Z') || (each >= 'a' && each <= 'z');
  };
  return std::ranges::any_of(cell, letter) && !cell.starts_with('#') && !missing.contains(folded_name(cell));
}

std::string shown(std::string_view cell) {
  constexpr size_t kLongest = 40;
  size_t end = std::min({cell.size(), cell.find('\n'), kLongest});
  while (end > 0 && end < cell.size() && (cell[end] & 0xC0) == 0x80) --end;
  return fmt::format("\"{}{}\"", cell.substr(0, end), end < cell.size() ? "..." : "");
}

class TableReader {
 public:
  TableReader(std::string_view text, const std::string& file, const CsvOptions& options)
      : file_(file), options_(options) {
    split(text);
    name_columns();
    for (const Row& row : rows_) check_shape(row);
    for (Column& column : columns_) column.type = type_of(column);
    decimal_ = options.decimal ? *options.decimal : find_decimal();
  }

  [[nodiscard]] std::vector<CsvColumn> read() const {
    std::vector<CsvColumn> table;
    for (const Column& column : columns_) {
      table.push_back({column.name, {}});
      table.back().values.reserve(rows_.size());
      for (const Row& row : rows_) table.back().values.push_back(value_of(row, column));
    }
    if (!options_.last) refuse_totals(table);
    return table;
  }

 private:
  void split(std::string_view text) {
    int first_line = 1;
    std::optional<char> separator = options_.separator;
    if (text.starts_with("sep=") && text.size() > 5 && text[5] == '\n') {  // Excel's own way to name it.
      separator = separator.value_or(text[4]);
      text.remove_prefix(6);
      ++first_line;
    }
    for (; first_line < options_.header.value_or(0) && !text.empty(); ++first_line) {
      text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    separator_ = separator ? *separator : csv::find_separator(text, first_line, file_);
    rows_ = csv::split_rows(text, first_line, separator_);
    std::erase_if(rows_, [&](const Row& row) { return options_.last && row.line > *options_.last; });
    if (options_.header > 0 && (rows_.empty() || rows_[0].line != options_.header)) {
      throw Fault("the header should be on this line, but there is nothing here", {file_, *options_.header});
    }
    if (rows_.empty()) throw Fault("this file is empty", {file_});
  }

  void name_columns() {
    if (options_.header == 0) {
      header_ = rows_[0];
      for (size_t i = 0; i < header_.cells.size(); ++i) columns_.push_back({std::to_string(i + 1), i});
    } else {
      const auto header = rows_.begin() + static_cast<ptrdiff_t>(options_.header ? 0 : csv::find_header(rows_, file_));
      header_ = *header;
      rows_.erase(rows_.begin(), header + 1);
      read_header();
    }
    std::vector<std::string> names;
    for (const Column& column : columns_) names.push_back(column.name);
    for (const auto* listed : {&options_.text, &options_.numbers}) {
      for (const std::string& name : *listed) {
        if (lists(names, name)) continue;
        throw Fault(
            fmt::format("there is no column {}\nDid you mean {}?", shown(name), shown(nearest_name(name, names))),
            {file_, header_.line});
      }
    }
  }

  void read_header() {
    if (header_.flaw != nullptr) throw Fault(header_.flaw, {file_, header_.line});
    std::set<std::string> seen;
    for (size_t i = 0; i < header_.cells.size(); ++i) {
      std::string name(csv::trimmed(header_.cells[i].text()));
      if (i == 0 && name.starts_with("# ")) name = csv::trimmed(name.substr(1));
      if (is_guarded(name)) name.erase(0, 1);
      // pandas and R leave the column of row names unnamed.
      const auto has_first = [](const Row& row) { return !row.cells[0].blank(); };
      if (name.empty() && (i > 0 || std::ranges::none_of(rows_, has_first))) continue;
      if (!seen.insert(name).second) {
        throw Fault(fmt::format("two columns are named {}\nRename one, or give header = N if line N is the header.",
                                shown(name)),
                    {file_, header_.line});
      }
      columns_.push_back({name, i});
    }
  }

  void check_shape(const Row& row) const {
    if (row.flaw != nullptr) {
      throw Fault(fmt::format("{}\nInside quotes, a quote is written twice.", row.flaw), {file_, row.line});
    }
    const size_t width = columns_.back().index + 1;
    if (row.cells.size() < width || row.reach() > width) {
      const size_t count = row.cells.size() < width ? row.cells.size() : row.reach();
      throw Fault(
          fmt::format("this line has {} cell{}, but line {} has {}\n"
                      "A cell that holds the separator needs quotes. If the table starts or ends elsewhere, give "
                      "header = N or last = N.",
                      count, count == 1 ? "" : "s", header_.line, width),
          {file_, row.line});
    }
    auto named = columns_.begin();
    for (size_t i = 0; i < width; ++i) {
      if (named->index == i) {
        ++named;
      } else if (!row.cells[i].blank()) {
        throw Fault(fmt::format("{} is in column {}, which has no name on line {}\n"
                                "Name it, or give header = N if line N is the header.",
                                shown(row.cells[i].raw), i + 1, header_.line),
                    {file_, row.line});
      }
    }
  }

  static bool lists(const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::any_of(names, [&](const std::string& each) { return folded_name(each) == folded_name(name); });
  }

  [[nodiscard]] bool is_missing(const Cell& cell) const {
    return cell.blank() || std::ranges::find(options_.blank, csv::trimmed(cell.raw)) != options_.blank.end();
  }

  [[nodiscard]] Type type_of(const Column& column) const {
    if (lists(options_.text, column.name)) return Type::text;
    if (lists(options_.numbers, column.name)) return Type::number;
    size_t filled = 0;
    size_t numbers = 0;
    size_t truths = 0;
    size_t words = 0;
    for (const Row& row : rows_) {
      const Cell& cell = row.cells[column.index];
      if (is_missing(cell)) continue;
      if (is_guarded(cell.raw) || csv::is_code(cell.raw)) return Type::text;
      ++filled;
      if (csv::is_number(cell.raw)) {
        ++numbers;
      } else {
        truths += truth_of(cell.raw) ? 1 : 0;
        words += is_wordy(cell.raw) ? 1 : 0;
      }
    }
    if (truths * 2 > filled) return Type::boolean;
    return numbers > 0 && numbers >= words ? Type::number : Type::text;
  }

  // "1,234" is settled by any number in the file that can be read in one way only, such as "0,5".
  [[nodiscard]] char find_decimal() const {
    struct Sign {
      std::string_view cell;
      int line = 0;
    };
    Sign point;
    Sign comma;
    Sign either;
    for (const Row& row : rows_) {
      for (const Column& column : columns_) {
        const std::string_view cell = row.cells[column.index].raw;
        if (column.type != Type::number || cell.find_first_of(".,") == std::string_view::npos) continue;
        const bool with_point = csv::parse_number(cell, '.').has_value();
        // Nobody sets off thousands by points in a file that commas separate.
        const bool with_comma =
            (separator_ != ',' || cell.find(',') != std::string_view::npos) && csv::parse_number(cell, ',');
        Sign& one_way = with_point ? point : comma;
        Sign& sign = with_point && with_comma ? either : one_way;
        if ((with_point || with_comma) && sign.line == 0 && !is_missing(row.cells[column.index]))
          sign = {cell, row.line};
      }
    }
    if (point.line > 0 && comma.line > 0) {
      throw Fault(
          fmt::format("{} has a decimal comma, but {} on line {} has a decimal point\n"
                      "Use one of them throughout, or give text = {{ \"COLUMN\" }} for a column that is not numbers.",
                      shown(comma.cell), shown(point.cell), point.line),
          {file_, comma.line});
    }
    if (point.line == 0 && comma.line == 0 && either.line > 0) {
      throw Fault(
          fmt::format("{} could be {} or {}\nGive decimal = \".\" for the first, or decimal = \",\" for the second.",
                      shown(either.cell), csv::parse_number(either.cell, '.').value_or(0),
                      csv::parse_number(either.cell, ',').value_or(0)),
          {file_, either.line});
    }
    return comma.line > 0 ? ',' : '.';
  }

  [[nodiscard]] CsvValue value_of(const Row& row, const Column& column) const {
    const Cell& cell = row.cells[column.index];
    if (is_missing(cell)) return {};
    if (column.type == Type::text) return cell.text().erase(0, is_guarded(cell.raw) ? 1 : 0);
    if (column.type == Type::number) {
      if (const auto number = csv::parse_number(cell.raw, decimal_)) return *number;
    } else if (const auto truth = truth_of(cell.raw)) {
      return *truth;
    }
    const bool like_header = std::ranges::none_of(row.cells, [](const Cell& each) { return csv::is_number(each.raw); });
    throw Fault(
        fmt::format("{0} is not {2}, unlike the rest of column {1}\n"
                    "Correct it, or give blank = {{ {0} }} if it means no value, or text = {{ {1} }}.{3}",
                    shown(cell.raw), shown(column.name), column.type == Type::number ? "a number" : "true or false",
                    like_header ? fmt::format("\nIf this line is the header, give header = {}.", row.line) : ""),
        {file_, row.line});
  }

  void refuse_totals(const std::vector<CsvColumn>& table) const {
    static const std::set<std::string> labels{"total", "totals", "total:", "grandtotal", "sum", "summe", "gesamt"};
    const auto is_label = [](const Cell& cell) { return labels.contains(folded_name(cell.raw)); };
    const auto adds_up = [](const CsvColumn& column) {
      const auto* total = std::get_if<double>(&column.values.back());
      double sum = 0;
      for (const CsvValue& value : std::span(column.values).first(column.values.size() - 1)) {
        if (const auto* number = std::get_if<double>(&value)) sum += *number;
      }
      return total != nullptr && std::abs(sum - *total) <= std::abs(sum) / 100;
    };
    if (rows_.size() < 2 || std::ranges::none_of(rows_.back().cells, is_label) || std::ranges::none_of(table, adds_up))
      return;
    const int line = rows_.back().line;
    throw Fault(
        fmt::format(
            "this line looks like the total of those above\nGive last = {} to leave it out, or last = {} to keep it.",
            line - 1, line),
        {file_, line});
  }

  const std::string& file_;
  const CsvOptions& options_;
  char separator_ = ',';
  char decimal_ = '.';
  Row header_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
};

// The small form of a capital in the alphabets that UTF-8 writes in two bytes: Latin-1, Greek and Cyrillic.
unsigned lower_case(unsigned code) {
  const auto within = [&](unsigned first, unsigned last) { return code >= first && code <= last; };
  if (within(0x400, 0x40F)) return code + 0x50;
  return (within(0xC0, 0xDE) && code != 0xD7) || within(0x391, 0x3AB) || within(0x410, 0x42F) ? code + 0x20 : code;
}

}  // namespace

std::vector<CsvColumn> read_csv(std::string_view bytes, const std::string& file, const CsvOptions& options) {
  const std::string text = decode_text(bytes, file, options.encoding);
  return TableReader(text, file, options).read();
}

std::string folded_name(std::string_view name) {
  constexpr unsigned kNoBreakSpace = 0xA0;
  std::string folded;
  for (size_t at = 0; at < name.size(); ++at) {
    const char letter = name[at];
    if ((letter & 0xE0) == 0xC0 && at + 1 < name.size()) {
      const unsigned code = lower_case((letter & 0x1FU) << 6 | (name[++at] & 0x3FU));
      if (code != kNoBreakSpace)
        folded += {static_cast<char>(0xC0 | code >> 6), static_cast<char>(0x80 | (code & 0x3F))};
    } else if (letter != ' ' && letter != '_' && letter != '-' && letter != '\n') {
      folded += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
  }
  return folded;
}

}  // namespace skein
