// Spaces stand inside names, dates and long numbers, so even rows prove nothing. They separate columns only between
// quoted cells or plain numbers. Words beside numbers could be either, and words alone are one column.
#include "data/csv_spaces.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/fault.h"
#include "data/csv_header.h"
#include "data/csv_number.h"
#include "data/csv_table.h"

namespace skein::csv {
namespace {

enum class Spaces : uint8_t { inside_cells, separate, unclear };

// The first rows of a file, cut at runs of spaces.
struct Sample {
  std::vector<Row> rows;     // Without comments.
  size_t comment_width = 0;  // Of the last comment above them, or 0.
  bool headless = false;
};

Sample sample_of(const Lines& lines, const CsvOptions& options) {
  Sample sample{.headless = options.header == 0};
  for (Row& row : split_rows(lines, kRunsOfSpaces, kSampleRows)) {
    const bool comment = !options.comment && (is_comment(row) || (sample.rows.empty() && is_marked(row)));
    if (!comment) {
      sample.rows.push_back(std::move(row));
    } else if (sample.rows.empty()) {
      sample.comment_width = row.cells.size();
    }
  }
  return sample;
}

// The row as one cell.
std::string joined(const Row& row) {
  std::string line;
  for (const Cell& cell : row.cells) {
    if (!line.empty()) line += ' ';
    line += cell.raw;
  }
  return line;
}

// The "1," of "1, 2" is not one.
bool is_plain_number(const Cell& cell) { return is_number(cell.raw) && !cell.raw.ends_with(','); }

// As R writes a table: every name in quotes, with a space between.
bool is_between_quotes(Rows rows) {
  const auto starts_so = [](const Row& row) { return row.cells.size() > 1 && row.cells[0].quoted; };
  return std::ranges::all_of(rows[0].cells, &Cell::quoted) && (starts_so(rows.front()) || starts_so(rows.back()));
}

// The rows at the end that are equally wide and hold only numbers.
Rows numbers_at_end(Rows rows) {
  size_t first = rows.size();
  while (first > 0) {
    const Row& row = rows[first - 1];
    if (row.cells.size() != rows.back().cells.size() || !std::ranges::all_of(row.cells, is_plain_number)) break;
    --first;
  }
  return rows.subspan(first);
}

// "555 0123" or "114 55": a telephone number or a postcode.
bool may_be_code(const Row& row) {
  return std::ranges::all_of(row.cells, [](const Cell& cell) { return cell.raw.size() > 1 && is_digits(cell.raw); });
}

Spaces between_numbers(const Sample& sample, Rows numbers, Rival rival) {
  const size_t width = numbers[0].cells.size();
  const size_t above = sample.rows.size() - numbers.size();
  size_t lines = numbers.size();
  if (above > 0) {
    const size_t names = sample.rows[above - 1].cells.size();
    const bool has_row_names = names > 1 && names + 1 == width && counts_from_one(numbers);
    if (names != width && !has_row_names) return Spaces::inside_cells;
    ++lines;
  }
  if (std::cmp_less_equal(lines, rival.lines)) return Spaces::inside_cells;

  const auto is_one_number = [](const Row& row) { return is_number(joined(row)); };
  if (std::ranges::all_of(numbers, is_one_number)) return Spaces::unclear;
  if (sample.comment_width == 0 && std::ranges::all_of(numbers, may_be_code)) return Spaces::unclear;
  return Spaces::separate;
}

// "Room 1", "Room 2", or "5 kg", "7 kg".
bool is_label_and_number(Rows rows) {
  if (rows.size() < 2 || rows[0].cells.size() != 2) return false;
  const size_t label = is_plain_number(rows[0].cells[0]) ? 1 : 0;
  return std::ranges::all_of(rows, [&](const Row& row) { return row.cells[label].raw == rows[0].cells[label].raw; });
}

Spaces between_words(const Sample& sample) {
  const Rows rows = sample.rows;
  const size_t width = rows.back().cells.size();
  const Rows data = rows.subspan(sample.headless || rows.size() == 1 ? 0 : 1);
  if (std::ranges::any_of(data, [&](const Row& row) { return row.cells.size() != width; })) return Spaces::inside_cells;

  const size_t names = rows[0].cells.size();
  if (names > 1 && names + 1 == width && counts_from_one(data)) return Spaces::unclear;
  if (names != width) return Spaces::inside_cells;
  if (sample.comment_width == width || (sample.comment_width > 0 && sample.headless)) return Spaces::unclear;
  const auto has_quotes = [](const Row& row) { return std::ranges::any_of(row.cells, &Cell::quoted); };
  if (std::ranges::any_of(rows, has_quotes)) return Spaces::unclear;
  if (is_label_and_number(data)) return Spaces::inside_cells;

  for (size_t column = 0; column < width; ++column) {
    const auto numeric = [&](const Row& row) { return is_plain_number(row.cells[column]); };
    if (std::ranges::all_of(data, numeric)) return Spaces::unclear;
  }
  return Spaces::inside_cells;
}

Spaces judged(const Sample& sample, Rival rival) {
  const Rows rows = sample.rows;
  if (rows.back().cells.size() < 2) return Spaces::inside_cells;
  if (std::ranges::any_of(rows, [](const Row& row) { return row.flaw != nullptr; })) return Spaces::inside_cells;
  if (!rival.well_quoted && is_between_quotes(rows)) return Spaces::separate;

  const Rows numbers = numbers_at_end(rows);
  if (numbers.size() * 2 >= rows.size()) return between_numbers(sample, numbers, rival);
  return rival.lines == 0 ? between_words(sample) : Spaces::inside_cells;
}

}  // namespace

bool spaces_separate(const Lines& lines, Rival rival, const std::string& file, const CsvOptions& options) {
  const Sample sample = sample_of(lines, options);
  if (sample.rows.empty()) return false;
  const std::string first_line = joined(sample.rows[0]);
  const bool named_as_one_column = lists(options.text, first_line) || lists(options.numbers, first_line);
  if (named_as_one_column) return false;

  const Spaces spaces = judged(sample, rival);
  if (spaces == Spaces::unclear) {
    const Row& example = sample.rows[sample.rows.size() > 1 ? 1 : 0];
    throw Fault(fmt::format("{} could be {} columns or one\n"
                            "Give separator = \" \" if spaces separate the columns, or separator = \";\" if not.",
                            shown(joined(example)), example.cells.size()),
                {file, example.line});
  }
  return spaces == Spaces::separate;
}

}  // namespace skein::csv
