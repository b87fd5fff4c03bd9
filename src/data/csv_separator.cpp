#include "data/csv_separator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <compare>

#include "base/fault.h"
#include "data/csv_number.h"

namespace skein::csv {
namespace {

constexpr size_t npos = std::string_view::npos;

// How well a separator cuts the text into a table. The members count in this order.
struct Evenness {
  ptrdiff_t rows = 0;     // Of the usual width.
  bool unbroken = false;  // No other width follows the first of them.
  bool well_quoted = false;

  auto operator<=>(const Evenness&) const = default;
};

Evenness evenness_of(Rows rows) {
  const size_t width = usual_width(rows);
  if (width < 2) return {};
  const auto usual = [&](const Row& row) { return row.cells.size() == width; };
  const auto first = std::ranges::find_if(rows, usual);
  return {std::ranges::count_if(rows, usual), std::all_of(first, rows.end(), usual),
          std::none_of(first, rows.end(), [](const Row& row) { return row.flaw != nullptr; })};
}

// One column of numbers with decimal commas holds no separator at all.
bool is_column_of_numbers(Rows rows) {
  if (rows.size() < 2 || std::ranges::any_of(rows, [](const Row& row) { return row.cells.size() > 1; })) return false;
  const auto numeric = [](const Row& row) { return is_number(row.cells[0].raw); };
  const auto first = std::ranges::find_if(rows, numeric);
  return first != rows.begin() && first != rows.end() && std::all_of(first, rows.end(), numeric) &&
         std::prev(first)->cells[0].raw.find_first_of(",\t") == npos;
}

}  // namespace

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
