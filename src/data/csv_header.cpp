// Tells a table's header from the titles and notes above it.
#include "data/csv_header.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/fault.h"
#include "data/csv_number.h"

namespace skein::csv {
namespace {

// Years are common as names of columns; other numbers mean that the row is data.
bool is_value(const Cell& cell) {
  const std::string_view text = trimmed(cell.raw);
  const bool year = text.size() == 4 && (text.starts_with("19") || text.starts_with("20")) &&
                    text.find_first_not_of("0123456789") == std::string_view::npos;
  return !year && is_number(text) && text.find_first_of("0123456789") != std::string_view::npos;
}

bool is_all_names(const Row& row) {
  const auto is_word = [](const Cell& cell) { return !cell.blank() && !is_number(cell.raw); };
  return std::ranges::none_of(row.cells, is_value) && std::ranges::any_of(row.cells, is_word);
}

// The surest sign of a header: a word with nothing but numbers below it.
bool heads_numbers(Rows rows) {
  if (!is_all_names(rows[0])) return false;
  for (size_t column = 0; column < rows[0].reach(); ++column) {
    const auto filled = [&](const Row& row) { return column < row.cells.size() && !row.cells[column].blank(); };
    const auto word = [&](const Row& row) { return filled(row) && !is_number(row.cells[column].raw); };
    const Rows below = rows.subspan(1);
    if (word(rows[0]) && std::ranges::any_of(below, filled) && std::ranges::none_of(below, word)) return true;
  }
  return false;
}

// Whether the first row is plainly no part of a table whose rows fill `reach` cells.
bool is_title(Rows rows, size_t reach) {
  const Row& row = rows[0];
  if (rows.size() < 2) return false;
  const std::string_view first = row.cells[0].raw;
  if (first.starts_with('#') && first.size() > 1 && (first.starts_with("# ") || row.reach() < reach)) {
    return rows[1].cells[0].raw.starts_with('#') || is_all_names(rows[1]);  // NumPy writes its header as a comment.
  }
  if (reach < 2) return rows[1].after_blank && heads_numbers(rows.subspan(1));
  const bool label_and_value = first.ends_with(':') && row.reach() == 2 && !row.cells[1].raw.ends_with(':');
  if (label_and_value) return true;
  const auto filled = std::ranges::count_if(row.cells, [](const Cell& cell) { return !cell.blank(); });
  return filled == 1 && (row.reach() < reach || reach > 2);
}

// Notes of several cells, such as "Exported,1 May", count as such only if what follows is surely the header.
size_t count_notes(Rows rows, size_t width, size_t reach) {
  const auto full = std::ranges::find_if(rows, [&](const Row& row) { return row.reach() >= reach; });
  if (full == rows.begin() || rows.end() - full < 2 || !is_all_names(*full)) return 0;
  const bool set_apart = full->after_blank || std::prev(full)->cells.size() < width;
  const bool sure = set_apart && heads_numbers({full, rows.end()});
  const bool much_narrower = full->after_blank && std::prev(full)->reach() * 2 <= reach;
  return sure || much_narrower ? full - rows.begin() : 0;
}

}  // namespace

size_t find_header(Rows rows, const std::string& file) {
  constexpr size_t kSample = 1000;
  rows = rows.first(std::min(rows.size(), kSample));
  const size_t width = usual_width(rows);
  size_t reach = 0;
  for (const Row& row : rows) {
    if (row.cells.size() == width) reach = std::max(reach, row.reach());
  }

  size_t header = 0;
  while (is_title(rows.subspan(header), reach)) ++header;
  header += count_notes(rows.subspan(header), width, reach);

  const Row& row = rows[header];
  if (!is_all_names(row)) {
    throw Fault(fmt::format("this line should name the columns, but it holds numbers\n"
                            "Give header = {} if it does name them, another line's number, or false if none does.",
                            row.line),
                {file, row.line});
  }
  if (reach == 1 && rows.size() > header + 2 && rows[header + 1].after_blank && is_all_names(rows[header + 1])) {
    throw Fault(fmt::format("this line could be a title or the header\nGive header = {} or header = {}.", row.line,
                            rows[header + 1].line),
                {file, row.line});
  }
  return header;
}

}  // namespace skein::csv
