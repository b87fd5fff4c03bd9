// Tells a table's header from the titles, notes and comments above it.
#include "data/csv_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/fault.h"
#include "data/csv_number.h"

namespace skein::csv {
namespace {

constexpr size_t kHeaderSample = 1000;

// Years are common as names of columns; other numbers mean that the row is data.
bool is_value(const Cell& cell) {
  const std::string_view text = trimmed(cell.raw);
  const bool year = text.size() == 4 && (text.starts_with("19") || text.starts_with("20")) && is_digits(text);
  return !year && is_number(text) && has_digit(text);
}

bool has_number(const Row& row) {
  return std::ranges::any_of(row.cells, [](const Cell& cell) { return is_number(cell.raw); });
}

// For two rows of one width.
bool has_word_above_number(const Row& upper, const Row& lower) {
  for (size_t i = 0; i < upper.cells.size(); ++i) {
    if (!upper.cells[i].blank() && !is_number(upper.cells[i].raw) && is_number(lower.cells[i].raw)) return true;
  }
  return false;
}

// Whether some cell of the first row is a name, and all that is filled in below it is data.
bool heads(Rows rows, bool (*is_name)(std::string_view), bool (*is_data)(std::string_view)) {
  if (!is_all_names(rows[0])) return false;
  for (size_t column = 0; column < rows[0].reach(); ++column) {
    const auto filled = [&](const Row& row) { return column < row.cells.size() && !row.cells[column].blank(); };
    const auto fits = [&](const Row& row) { return !filled(row) || is_data(row.cells[column].raw); };
    const Rows below = rows.subspan(1);
    const bool named = filled(rows[0]) && is_name(rows[0].cells[column].raw);
    if (named && std::ranges::any_of(below, filled) && std::ranges::all_of(below, fits)) return true;
  }
  return false;
}

bool is_truth(const Cell& cell) { return parse_truth(cell.raw).has_value(); }

// A number, a date, a time or a truth value.
bool is_datum(std::string_view cell) {
  return is_number(cell) || parse_truth(cell).has_value() || is_digits(trimmed(cell).substr(0, 1));
}

// Not a datum, and not the mark for a missing one.
bool is_plain_name(std::string_view cell) { return is_wordy(cell) && !is_datum(cell); }

// Whether a comment reads as a sentence that happens to hold the separator: "# Made by Ann, 1 May".
bool is_prose(const Row& comment, const Row& next) {
  constexpr ptrdiff_t kWordsOfProse = 3;
  const bool spaced_unlike_table = comment.spaced && !next.spaced;
  if (comment.reach() > 1 && !spaced_unlike_table) return false;
  return std::ranges::any_of(comment.cells, [](const Cell& cell) {
    const std::string_view words = trimmed(cell.raw.substr(comment_mark(cell.raw).size()));
    return std::ranges::count(words, ' ') + 1 >= kWordsOfProse;
  });
}

class HeaderFinder {
 public:
  HeaderFinder(Rows rows, bool find_comments, const std::string& file)
      : rows_(rows.first(std::min(rows.size(), kHeaderSample))), find_comments_(find_comments), file_(file) {
    width_ = usual_width(rows_);
    for (const Row& row : rows_) {
      if (row.cells.size() == width_) reach_ = std::max(reach_, row.reach());
    }
  }

  [[nodiscard]] size_t find() const {
    size_t header = 0;
    while (is_title(rows_.subspan(header))) ++header;
    header += count_notes(rows_.subspan(header));

    const Row& row = rows_[header];
    if (!is_all_names(row)) {
      throw Fault(fmt::format("this line should name the columns, but it holds numbers\n"
                              "Give header = {} if it does name them, another line's number, or false if none does.",
                              row.line),
                  {file_, row.line});
    }
    const Rows below = rows_.subspan(header + 1);
    if (reach_ == 1 && below.size() > 1 && below[0].after_blank && is_all_names(below[0])) {
      refuse_either("a title", row, below[0]);
    }
    return header;
  }

 private:
  [[noreturn]] void refuse_either(const char* what, const Row& row, const Row& next) const {
    throw Fault(
        fmt::format("this line could be {} or the header\nGive header = {} or header = {}.", what, row.line, next.line),
        {file_, row.line});
  }

  // "#note" is a comment only where it cannot be a row, since "#id" is a name and "#ff0000" a value.
  [[nodiscard]] bool looks_like_comment(const Row& row) const {
    return find_comments_ && (is_comment(row) || (is_marked(row) && row.reach() < reach_));
  }

  // Whether the comment in the first row is only that. NumPy writes its header as the last comment.
  [[nodiscard]] bool is_mere_comment(Rows rows) const {
    const Row& comment = rows[0];
    const Row& next = rows[1];
    if (looks_like_comment(next) || comment.reach() != reach_) return true;
    if (!is_all_names(next) || std::ranges::any_of(next.cells, is_truth)) return false;
    if (!is_all_names(comment) || next.after_blank || is_prose(comment, next)) return true;

    const bool may_name_a_share = comment.cells[0].raw.starts_with('%');  // "% share" is a common name.
    if (may_name_a_share) return heads(rows.subspan(1), is_plain_name, is_number);
    if (heads(rows.subspan(1), is_plain_name, is_datum)) return true;
    refuse_either("a comment", comment, next);
  }

  // Whether the first row is plainly no part of the table.
  [[nodiscard]] bool is_title(Rows rows) const {
    if (rows.size() < 2) return false;
    const Row& row = rows[0];
    if (looks_like_comment(row)) return is_mere_comment(rows);
    if (reach_ < 2) return (rows[1].after_blank || is_marked(row)) && heads_numbers(rows.subspan(1));

    const bool label_and_value =
        row.reach() == 2 && row.cells[0].raw.ends_with(':') && !row.cells[1].raw.ends_with(':');
    if (label_and_value) return true;
    const bool one_name_from_r =
        width_ == 2 && row.cells[0].quoted && rows[1].cells[0].quoted && !is_all_names(rows[1]);
    if (one_name_from_r && row.cells.size() == 1) return false;
    const auto filled = std::ranges::count_if(row.cells, [](const Cell& cell) { return !cell.blank(); });
    return filled == 1 && (row.reach() < reach_ || reach_ > 2);
  }

  // Notes of several cells, such as "Exported,1 May", count as such only if what follows is surely the header.
  [[nodiscard]] size_t count_notes(Rows rows) const {
    const auto full = std::ranges::find_if(rows, [&](const Row& row) { return row.reach() >= reach_; });
    if (full == rows.begin() || rows.end() - full < 2 || !is_all_names(*full)) return 0;
    const Row& last_note = *std::prev(full);
    const bool set_apart = full->after_blank || last_note.cells.size() < width_;
    const bool sure = set_apart && heads_numbers({full, rows.end()});
    const bool much_narrower = full->after_blank && last_note.reach() * 2 <= reach_;
    return sure || much_narrower ? full - rows.begin() : 0;
  }

  const Rows rows_;
  const bool find_comments_;
  const std::string& file_;
  size_t width_ = 0;  // The usual number of cells in a row,
  size_t reach_ = 0;  // and how many of those are ever filled.
};

}  // namespace

size_t find_header(Rows rows, bool find_comments, const std::string& file) {
  return HeaderFinder(rows, find_comments, file).find();
}

size_t count_comments(Rows rows, const std::string& file) {
  const auto first_plain = std::ranges::find_if_not(rows, is_marked);
  const Row& model = first_plain == rows.end() ? rows.back() : *first_plain;
  const auto marked_value = [](const Row& row) { return is_marked(row) && !is_comment(row); };
  const bool values_have_marks = first_plain == rows.end() || std::any_of(first_plain, rows.end(), marked_value);

  size_t count = 0;
  for (const Row& row : rows.first(rows.size() - 1)) {
    if (!is_marked(row)) break;
    const bool could_be_row = !is_comment(row) && row.cells.size() == model.cells.size();
    if (could_be_row && (values_have_marks || has_number(row))) break;
    if (could_be_row && !has_word_above_number(row, model)) {
      throw Fault(fmt::format("this line could be a comment or a row\nGive comment = \"{}\" or comment = false.",
                              comment_mark(row.cells[0].raw)),
                  {file, row.line});
    }
    ++count;
  }
  return count;
}

// A row may also be one cell too long because a cell holds the separator. So it takes R's quotes, R's numbering, or a
// separator that no one types in a cell.
bool has_row_names(const Row& header, Rows rows, char separator) {
  const size_t width = header.cells.size() + 1;
  const auto one_longer = [&](const Row& row) { return row.cells.size() == width && !row.cells[0].blank(); };
  const auto full = [&](const Row& row) { return row.reach() == width; };
  if (!std::ranges::all_of(rows, one_longer) || std::ranges::none_of(rows, full)) return false;

  std::unordered_set<std::string_view> names;
  for (const Row& row : rows) names.insert(row.cells[0].raw);
  if (names.size() < rows.size()) return false;

  const auto name_is_quoted = [](const Row& row) { return row.cells[0].quoted; };
  if (std::ranges::all_of(header.cells, &Cell::quoted) && std::ranges::all_of(rows, name_is_quoted)) return true;
  if (separator == '\t' || separator == ' ') return !is_all_names(rows[0]);
  if (!counts_from_one(rows)) return false;

  // "1,2,5" could hold a decimal comma, unless the file has decimal points.
  const auto has_point = [](const Cell& cell) {
    return cell.raw.find('.') != std::string::npos && is_number(cell.raw);
  };
  const auto shows_point = [&](const Row& row) { return std::ranges::any_of(row.cells, has_point); };
  return separator != ',' || std::ranges::any_of(rows, shows_point);
}

bool is_all_names(const Row& row) {
  const auto is_word = [](const Cell& cell) { return !cell.blank() && !is_number(cell.raw); };
  return std::ranges::none_of(row.cells, is_value) && std::ranges::any_of(row.cells, is_word);
}

bool heads_numbers(Rows rows) {
  const auto is_word = [](std::string_view cell) { return !is_number(cell); };
  return heads(rows, is_word, is_number);
}

bool counts_from_one(Rows rows) {
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].cells[0].raw != std::to_string(i + 1)) return false;
  }
  return true;
}

}  // namespace skein::csv
