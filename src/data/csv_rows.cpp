#include "data/csv_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "data/csv_number.h"
#include "data/npos.h"

namespace skein::csv {
namespace {

constexpr std::string_view kBlanks = " \t";

size_t closing_quote(std::string_view text, size_t from) {
  size_t at = text.find('"', from);
  while (at != npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

// Cuts lines into rows, one at a time. Bad quotes never stop it: the cell is taken as if it had none, and its row gets
// a flaw. Titles and wrong guesses at the separator are full of those.
class RowReader {
 public:
  RowReader(const Lines& lines, Separator separator)
      : rest_(lines), separator_(separator), other_separator_(separator.runs ? '\t' : separator.letter) {}

  // Null after the last row. The row, which may be blank, lasts until the next call.
  const Row* next() {
    if (!rest_.starts_with_header) skip_comments();
    rest_.starts_with_header = false;
    if (rest_.text.empty() || rest_.first > rest_.last) return nullptr;

    row_.after_blank = !row_.cells.empty() && row_.reach() == 0;
    row_.line = rest_.first;
    row_.spaced = false;
    row_.flaw = nullptr;
    row_.cells.clear();

    if (separator_.runs) skip_blanks();
    read_cell();
    while (take_separator()) read_cell();
    rest_.drop_first();
    row_.lines = rest_.first - row_.line;
    return &row_;
  }

 private:
  void skip_comments() {
    if (rest_.comment.empty()) return;
    while (rest_.text.substr(after_blanks(0)).starts_with(rest_.comment)) rest_.drop_first();
  }

  [[nodiscard]] size_t after_blanks(size_t from) const {
    return std::min(rest_.text.find_first_not_of(kBlanks, from), rest_.text.size());
  }

  void skip_blanks() { rest_.text.remove_prefix(after_blanks(0)); }

  // Moves to the row's next cell, if it has one.
  bool take_separator() {
    std::string_view& text = rest_.text;
    if (separator_.runs) skip_blanks();
    if (text.empty() || text[0] == '\n') return false;
    if (!separator_.runs) text.remove_prefix(1);
    if (text.starts_with(' ')) row_.spaced = true;
    return true;
  }

  [[nodiscard]] size_t cell_end(size_t from) const {
    const std::string_view text = rest_.text;
    size_t end = from;
    while (end < text.size() && text[end] != separator_.letter && text[end] != other_separator_ && text[end] != '\n') {
      ++end;
    }
    return end;
  }

  // Reads the cell if its quotes are in order, and says whether they were.
  bool read_quoted_cell() {
    std::string_view& text = rest_.text;
    const size_t open = text.find('"') + 1;
    const size_t close = closing_quote(text, open);
    if (close == npos) {
      row_.flaw = "a quote opens here and never closes";
      return false;
    }
    const size_t end = cell_end(close + 1);
    const std::string_view after_quote = text.substr(close + 1, end - close - 1);
    if (!trimmed(after_quote).empty()) {
      row_.flaw = "a quoted cell goes on after its closing quote";
      return false;
    }

    const std::string_view inside = text.substr(open, close - open);
    row_.cells.push_back({inside, true});
    rest_.first += static_cast<int>(std::ranges::count(inside, '\n'));
    text.remove_prefix(end);
    return true;
  }

  void read_cell() {
    size_t end = cell_end(0);
    std::string_view plain = trimmed(rest_.text.substr(0, end));
    if (plain.starts_with('"')) {
      const bool read = read_quoted_cell();
      if (read) return;
    }

    // In "# x y" the mark is no column. It stays with the first name, as it does in "# x,y".
    const bool lone_mark = separator_.runs && row_.cells.empty() && !plain.empty() && plain == comment_mark(plain);
    if (lone_mark) {
      end = cell_end(after_blanks(end));
      plain = trimmed(rest_.text.substr(0, end));
    }
    row_.cells.push_back({plain, false});
    rest_.text.remove_prefix(end);
  }

  Lines rest_;
  const Separator separator_;
  const char other_separator_;
  Row row_;
};

}  // namespace

void Lines::drop_first() {
  const size_t end = text.find('\n');
  text.remove_prefix(end == npos ? text.size() : end + 1);
  ++first;
}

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

std::vector<Row> split_rows(const Lines& lines, Separator separator, size_t most) {
  std::vector<Row> rows;
  RowReader reader(lines, separator);
  while (rows.size() < most) {
    const Row* row = reader.next();
    if (row == nullptr) break;
    if (row->reach() > 0) rows.push_back(*row);
  }
  return rows;
}

std::vector<Row> quoted_blank_rows(const Lines& lines, Separator separator) {
  std::vector<Row> rows;
  if (lines.text.find('"') == npos) return rows;
  RowReader reader(lines, separator);
  for (const Row* row = reader.next(); row != nullptr; row = reader.next()) {
    if (row->cells.size() == 1 && row->cells[0].quoted && row->cells[0].blank()) rows.push_back(*row);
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

std::string_view comment_mark(std::string_view text) {
  for (const std::string_view mark : {"#", "%", "//"}) {
    if (text.starts_with(mark)) return mark;
  }
  return {};
}

// A spreadsheet puts a comment in quotes if it holds a comma, and then it is alone in its row.
bool is_marked(const Row& row) {
  const Cell& first = row.cells[0];
  return !comment_mark(first.raw).empty() && (!first.quoted || row.reach() == 1);
}

bool is_comment(std::string_view line) {
  const std::string_view mark = comment_mark(line);
  if (mark.empty()) return false;
  line.remove_prefix(mark.size());
  return line.empty() || line[0] == ' ' || line[0] == mark[0];
}

// A mark that is a whole cell beside others names a column: "#,name".
bool is_comment(const Row& row) {
  if (!is_marked(row)) return false;
  const std::string_view first = row.cells[0].raw;
  const bool only_marks = first.find_first_not_of(first[0]) == npos;
  return is_comment(first) && (!only_marks || row.reach() == 1);
}

std::string shown(std::string_view cell) {
  const std::string_view first_line = cell.substr(0, cell.find('\n'));
  const std::string start = fmt::format("{:.40}", first_line);  // fmt cuts between characters.
  return fmt::format("\"{}{}\"", start, start.size() < cell.size() ? "..." : "");
}

}  // namespace skein::csv
