#include "data/csv_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "data/csv_number.h"

namespace skein::csv {
namespace {

constexpr size_t npos = std::string_view::npos;

size_t closing_quote(std::string_view text, size_t from) {
  size_t at = text.find('"', from);
  while (at != npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

size_t cell_end(std::string_view text, size_t from, char separator) {
  while (from < text.size() && text[from] != separator && text[from] != '\n') ++from;
  return from;
}

// Adds the cell that begins `text` to the row, and returns where it ends.
size_t read_cell(std::string_view text, char separator, Row& row) {
  const size_t plain_end = cell_end(text, 0, separator);
  const std::string_view plain = trimmed(text.substr(0, plain_end));
  if (plain.starts_with('"')) {
    const size_t open = text.find('"') + 1;
    const size_t close = closing_quote(text, open);
    if (close == npos) {
      row.flaw = "a quote opens here and never closes";
    } else {
      const size_t end = cell_end(text, close + 1, separator);
      const std::string_view after_quote = text.substr(close + 1, end - close - 1);
      if (trimmed(after_quote).empty()) {
        row.cells.push_back({text.substr(open, close - open), true});
        return end;
      }
      row.flaw = "a quoted cell goes on after its closing quote";
    }
  }
  row.cells.push_back({plain, false});
  return plain_end;
}

}  // namespace

std::string Cell::text() const {
  if (!quoted) return std::string(raw);
  std::string out;
  for (size_t at = 0; at < raw.size(); ++at) {
    out += raw[at];
    if (raw[at] == '"') ++at;  // Skips its double.
  }
  return out;
}

bool Cell::blank() const { return trimmed(raw).empty(); }

size_t Row::reach() const {
  size_t count = cells.size();
  while (count > 0 && cells[count - 1].blank()) --count;
  return count;
}

std::vector<Row> split_rows(std::string_view text, int first_line, char separator, size_t most) {
  std::vector<Row> rows;
  Row row{.line = first_line};
  int line = first_line;
  while (rows.size() < most) {
    const size_t end = read_cell(text, separator, row);
    const bool last = end == text.size();
    const bool row_ends = last || text[end] == '\n';
    line += static_cast<int>(std::ranges::count(text.substr(0, end + 1), '\n'));
    if (row_ends) {
      const bool blank = row.reach() == 0;
      if (!blank) rows.push_back(row);
      row.cells.clear();
      row.line = line;
      row.after_blank = blank;
      row.flaw = nullptr;
    }
    if (last) break;
    text.remove_prefix(end + 1);
  }
  return rows;
}

size_t usual_width(Rows rows) {
  const auto wide = std::ranges::find_if(rows, [](const Row& row) { return row.cells.size() > 1; });
  if (rows.end() - wide >= 2) rows = {wide, rows.end()};
  std::map<size_t, size_t> counts;
  for (const Row& row : rows) ++counts[row.cells.size()];

  size_t usual = 0;
  size_t most = 0;
  for (const auto& [width, count] : counts) {
    if (count < most) continue;  // Of equally common widths, the greatest wins.
    usual = width;
    most = count;
  }
  return usual;
}

std::string shown(std::string_view cell) {
  const std::string_view first_line = cell.substr(0, cell.find('\n'));
  const std::string start = fmt::format("{:.40}", first_line);  // fmt cuts between characters.
  return fmt::format("\"{}{}\"", start, start.size() < cell.size() ? "..." : "");
}

}  // namespace skein::csv
