#include "data/csv_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <compare>
#include <map>
#include <utility>

#include "base/fault.h"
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
    const size_t end = close == npos ? npos : cell_end(text, close + 1, separator);
    if (close != npos && trimmed(text.substr(close + 1, end - close - 1)).empty()) {
      row.cells.push_back({text.substr(open, close - open), true});
      return end;
    }
    row.flaw = close == npos ? "a quote opens here and never closes" : "a quoted cell goes on after its closing quote";
  }
  row.cells.push_back({plain, false});
  return plain_end;
}

struct Evenness {
  ptrdiff_t rows = 0;     // Of the usual width.
  bool unbroken = false;  // No other width follows the first of them.
  bool well_quoted = false;

  auto operator<=>(const Evenness&) const = default;
};

Evenness evenness_of(const std::vector<Row>& rows) {
  const size_t width = usual_width(rows);
  if (width < 2) return {};
  const auto usual = [&](const Row& row) { return row.cells.size() == width; };
  const auto first = std::ranges::find_if(rows, usual);
  return {std::ranges::count_if(rows, usual), std::all_of(first, rows.end(), usual),
          std::none_of(first, rows.end(), [](const Row& row) { return row.flaw != nullptr; })};
}

// One column of numbers with decimal commas holds no separator at all.
bool is_column_of_numbers(std::span<const Row> rows) {
  if (rows.size() < 2 || std::ranges::any_of(rows, [](const Row& row) { return row.cells.size() > 1; })) return false;
  const auto numeric = [](const Row& row) { return is_number(row.cells[0].raw); };
  const auto first = std::ranges::find_if(rows, numeric);
  return first != rows.begin() && first != rows.end() && std::all_of(first, rows.end(), numeric) &&
         std::prev(first)->cells[0].raw.find_first_of(",\t") == npos;
}

}  // namespace

std::string Cell::text() const {
  if (!quoted) return std::string(raw);
  std::string out;
  for (size_t at = 0; at < raw.size(); at += raw[at] == '"' ? 2 : 1) out += raw[at];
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
      row = {line, blank, nullptr, std::move(row.cells)};
    }
    if (last) break;
    text.remove_prefix(end + 1);
  }
  return rows;
}

size_t usual_width(std::span<const Row> rows) {
  const auto wide = std::ranges::find_if(rows, [](const Row& row) { return row.cells.size() > 1; });
  if (rows.end() - wide >= 2) rows = {wide, rows.end()};
  std::map<size_t, size_t> counts;
  for (const Row& row : rows) ++counts[row.cells.size()];
  const auto most =
      std::ranges::max_element(counts, {}, [](const auto& each) { return std::pair(each.second, each.first); });
  return most == counts.end() ? 0 : most->first;
}

char find_separator(std::string_view text, int first_line, const std::string& file) {
  constexpr size_t kSample = 200;
  struct Candidate {
    char separator;
    const char* spelling;
    Evenness evenness;
    int line = 0;
  };
  std::array<Candidate, 3> candidates{{{',', ","}, {';', ";"}, {'\t', "\\t"}}};
  for (Candidate& candidate : candidates) {
    const std::vector<Row> rows = split_rows(text, first_line, candidate.separator, kSample);
    if (candidate.separator == ';' && is_column_of_numbers(rows) && text.find(',') != npos) return ';';
    candidate.evenness = evenness_of(rows);
    candidate.line = rows.empty() ? 0 : rows.front().line;
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::evenness);
  const auto& [best, second, third] = candidates;
  if (best.evenness.rows > 0 && best.evenness == second.evenness) {
    throw Fault(fmt::format("both \"{0}\" and \"{1}\" could be what separates the columns\n"
                            "Give separator = \"{0}\" or separator = \"{1}\".",
                            best.spelling, second.spelling),
                {file, best.line});
  }
  return best.separator;
}

}  // namespace skein::csv
