// Works out what separates a table's columns.
//
// Each of the usual separators cuts a sample of the file, and the one that puts most lines into rows of one width
// wins. Bars and spaces are common inside cells too, so they must do better than that and show more besides.
#include "data/csv_separator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <compare>

#include "base/fault.h"
#include "data/csv_header.h"
#include "data/csv_number.h"
#include "data/csv_spaces.h"
#include "data/npos.h"

namespace skein::csv {
namespace {

// How well a separator cuts the text into a table. The members count in this order.
struct Evenness {
  int lines = 0;          // In rows of the usual width. Counting rows would favour whatever cuts up a quoted cell.
  bool unbroken = false;  // No other width follows the first such row.
  bool well_quoted = false;
  bool no_stray_quotes = false;

  auto operator<=>(const Evenness&) const = default;
};

bool has_stray_quote(const Row& row) {
  return std::ranges::any_of(row.cells, [](const Cell& cell) { return !cell.quoted && cell.raw.find('"') != npos; });
}

bool has_commas_only_in_numbers(const Row& row) {
  return std::ranges::all_of(row.cells,
                             [](const Cell& cell) { return cell.raw.find(',') == npos || is_number(cell.raw); });
}

// The rows from the first that has the usual width. None, if that width is 1.
Rows table_within(Rows rows) {
  const size_t width = usual_width(rows);
  if (width < 2) return {};
  const auto first = std::ranges::find_if(rows, [&](const Row& row) { return row.cells.size() == width; });
  return {first, rows.end()};
}

Evenness evenness_of(Rows rows) {
  const Rows table = table_within(rows);
  if (table.empty()) return {};
  Evenness evenness{.unbroken = true, .well_quoted = true, .no_stray_quotes = true};
  for (const Row& row : table) {
    if (row.cells.size() == table[0].cells.size()) {
      evenness.lines += row.lines;
    } else {
      evenness.unbroken = false;
    }
    if (row.flaw != nullptr) evenness.well_quoted = false;
    if (has_stray_quote(row)) evenness.no_stray_quotes = false;
  }
  return evenness;
}

// The name above a single column of numbers, whose commas are then decimal marks. Null if the rows are not that.
const Row* name_over_numbers(Rows rows) {
  if (std::ranges::any_of(rows, [](const Row& row) { return row.cells.size() > 1; })) return nullptr;
  const auto numeric = [](const Row& row) { return is_number(row.cells[0].raw); };
  const auto first = std::ranges::find_if(rows, numeric);
  if (first == rows.begin() || first == rows.end() || !std::all_of(first, rows.end(), numeric)) return nullptr;
  const Row& name = *std::prev(first);
  return name.cells[0].raw.find_first_of(",\t|") == npos ? &name : nullptr;
}

// The lines without the comments at their top, which are prose and must not vote. The last may name the columns, so it
// stays unless there is no header.
Lines below_comments(Lines lines, const CsvOptions& options) {
  if (options.comment || lines.starts_with_header) return lines;
  const bool headless = options.header == 0;
  Lines last_comment = lines;
  for (Lines rest = lines; !rest.text.empty(); rest.drop_first()) {
    const std::string_view line = trimmed(rest.text.substr(0, rest.text.find('\n')));
    if (line.empty()) continue;
    const bool comment = headless ? !comment_mark(line).empty() : is_comment(line);
    if (!comment) return headless ? rest : last_comment;
    last_comment = rest;
  }
  return lines;
}

struct Candidate {
  char letter = ',';
  Evenness evenness;
  int line = 0;
};

std::string spelled(char separator) { return separator == '\t' ? "\\t" : std::string(1, separator); }

class SeparatorFinder {
 public:
  SeparatorFinder(const Lines& lines, const std::string& file, const CsvOptions& options)
      : all_lines_(lines), lines_(below_comments(lines, options)), file_(file), options_(options) {}

  [[nodiscard]] Separator find() const {
    std::array candidates{tried(','), tried(';'), tried('\t')};
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::evenness);
    const Candidate best = is_column_of_numbers() ? Candidate{';'} : candidates[0];
    const Candidate& second = candidates[1];

    if (bars_separate(best)) return {'|'};
    const Rival rival{best.evenness.lines, best.evenness.well_quoted};
    if (spaces_separate(all_lines_, rival, file_, options_)) return kRunsOfSpaces;

    if (best.evenness.lines > 0 && best.evenness == second.evenness) {
      throw Fault(fmt::format("both \"{0}\" and \"{1}\" could be what separates the columns\n"
                              "Give separator = \"{0}\" or separator = \"{1}\".",
                              spelled(best.letter), spelled(second.letter)),
                  {file_, best.line});
    }
    return {best.letter};
  }

 private:
  [[nodiscard]] std::vector<Row> sample(char letter) const { return split_rows(lines_, {letter}, kSampleRows); }

  [[nodiscard]] Candidate tried(char letter) const {
    const std::vector<Row> rows = sample(letter);
    return {letter, evenness_of(rows), rows.empty() ? 0 : rows[0].line};
  }

  // One column of numbers with decimal commas holds no separator at all.
  [[nodiscard]] bool is_column_of_numbers() const {
    if (lines_.text.find(',') == npos) return false;
    const std::vector<Row> rows = sample(';');
    const Row* name = name_over_numbers(rows);
    if (name == nullptr) return false;

    // A comment above pairs is more often a note on a list of edges than a column's name.
    const Rows numbers(name + 1, rows.data() + rows.size());
    const auto is_pair = [](const Row& row) { return !row.cells[0].quoted && row.cells[0].raw.find(',') != npos; };
    const bool settled = options_.decimal || options_.header || options_.comment;
    if (!settled && is_comment(*name) && std::ranges::all_of(numbers, is_pair)) {
      throw Fault(fmt::format("{} could be two columns, or one number with a decimal comma\n"
                              "Give header = false for the first, or decimal = \",\" for the second.",
                              shown(numbers[0].cells[0].raw)),
                  {file_, numbers[0].line});
    }
    return true;
  }

  // Bars also join the items of a list in one cell. Then the column's name has none.
  [[nodiscard]] bool bars_separate(const Candidate& rival) const {
    const std::vector<Row> rows = sample('|');
    const Evenness evenness = evenness_of(rows);
    const Rows table = table_within(rows);
    if (table.empty() || evenness.lines < rival.evenness.lines) return false;
    const bool rival_cuts_numbers = rival.letter == ',' && std::ranges::all_of(table, has_commas_only_in_numbers);
    if (evenness.lines == rival.evenness.lines && !rival_cuts_numbers) return false;

    const Rows above = Rows(rows).first(rows.size() - table.size());
    const auto titles = above.size() - std::ranges::count_if(above, is_marked);
    if (titles == 0 || heads_numbers(table)) return true;

    const bool may_be_title = titles == 1 && above.back().cells[0].raw.find(' ') != npos && !lines_.starts_with_header;
    if (rival.evenness.lines == 0 && evenness.unbroken && may_be_title && is_all_names(table[0])) {
      throw Fault(fmt::format("this line could be a title above columns that \"|\" separates, or name one column\n"
                              "Give separator = \"|\" for the first, or header = {} for the second.",
                              above.back().line),
                  {file_, above.back().line});
    }
    return false;
  }

  const Lines all_lines_;
  const Lines lines_;
  const std::string& file_;
  const CsvOptions& options_;
};

}  // namespace

Separator find_separator(const Lines& lines, const std::string& file, const CsvOptions& options) {
  return SeparatorFinder(lines, file, options).find();
}

Separator named_separator(const Lines& lines, char letter) {
  if (letter != ' ') return {letter};
  const auto lines_in_table = [&](Separator separator) {
    std::vector<Row> rows = split_rows(lines, separator, kSampleRows);
    std::erase_if(rows, is_marked);
    return evenness_of(rows).lines;
  };
  return lines_in_table({' '}) > lines_in_table(kRunsOfSpaces) ? Separator{' '} : kRunsOfSpaces;
}

}  // namespace skein::csv
