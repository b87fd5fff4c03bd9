#include "data/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "base/fault.h"
#include "data/csv_header.h"
#include "data/csv_number.h"
#include "data/csv_separator.h"
#include "data/csv_writer.h"
#include "platform/assert.h"

namespace skein::csv {
namespace {

// Excel names the separator in a first line such as `sep=;`.
std::optional<char> declared_separator(std::string_view text) {
  constexpr std::string_view kKey = "sep=";
  if (!text.starts_with(kKey)) return std::nullopt;
  text.remove_prefix(kKey.size());
  if (text.size() < 2 || text[1] != '\n') return std::nullopt;
  return text[0];
}

class TableFinder {
 public:
  TableFinder(const std::string& file, const CsvOptions& options) : file_(file), options_(options) {}

  Table find(std::string_view text) && {
    split(text);
    if (options_.header == 0) {
      drop_comments();
      number_columns();
    } else {
      take_header();
      name_columns();
    }
    SKEIN_ASSERT(!table_.columns.empty());
    if (table_.header.cells.size() == 1) restore_blank_rows();
    check_listed(options_.text);
    check_listed(options_.numbers);
    for (const Row& row : table_.rows) {
      refuse_comment(row);
      check_shape(row);
    }
    return std::move(table_);
  }

 private:
  void split(std::string_view text) {
    lines_ = {.text = text, .starts_with_header = options_.header > 0};
    if (options_.last) lines_.last = *options_.last;
    if (options_.comment) lines_.comment = *options_.comment;

    std::optional<char> named = options_.separator;
    if (const std::optional<char> declared = declared_separator(text)) {
      if (!named) named = declared;
      lines_.drop_first();
    }
    while (lines_.first < options_.header.value_or(0) && !lines_.text.empty()) lines_.drop_first();

    separator_ = named ? named_separator(lines_, *named) : find_separator(lines_, file_, options_);
    table_.separator = separator_.letter;
    table_.rows = split_rows(lines_, separator_);
    const std::vector<Row>& rows = table_.rows;
    if (options_.header > 0 && (rows.empty() || rows[0].line != options_.header)) {
      throw Fault("the header should be on this line, but there is nothing here", {file_, *options_.header});
    }
    if (rows.empty()) throw Fault("this file is empty", {file_});
  }

  void drop_rows(size_t count) {
    SKEIN_ASSERT(count > 0 && count <= table_.rows.size());
    line_above_ = table_.rows[count - 1].line;
    const Rows dropped = Rows(table_.rows).first(count);
    has_comments_ = std::ranges::any_of(dropped, [](const Row& row) { return is_comment(row); });
    table_.rows.erase(table_.rows.begin(), table_.rows.begin() + static_cast<ptrdiff_t>(count));
  }

  void drop_comments() {
    const size_t count = options_.comment ? 0 : count_comments(table_.rows, file_);
    if (count > 0) drop_rows(count);
  }

  void number_columns() {
    table_.header = table_.rows[0];
    for (size_t i = 0; i < table_.header.cells.size(); ++i) table_.columns.push_back({std::to_string(i + 1), i});
  }

  void take_header() {
    const size_t index = options_.header ? 0 : find_header(table_.rows, !options_.comment, file_);
    Row& header = table_.header;
    header = table_.rows[index];
    drop_rows(index + 1);
    if (header.flaw != nullptr) throw Fault(header.flaw, {file_, header.line});
    if (has_row_names(header, table_.rows, table_.separator)) header.cells.insert(header.cells.begin(), Cell{});
  }

  void restore_blank_rows() {
    std::vector<Row> blanks = quoted_blank_rows(lines_, separator_);
    std::erase_if(blanks, [&](const Row& row) { return row.line <= line_above_; });
    if (blanks.empty()) return;
    std::vector<Row> all;
    std::ranges::merge(table_.rows, blanks, std::back_inserter(all), {}, &Row::line, &Row::line);
    table_.rows = std::move(all);
  }

  // How much of the first name is the mark of a comment, for a header that is written as one.
  [[nodiscard]] size_t mark_length(std::string_view name) const {
    if (options_.comment && !options_.comment->empty() && name.starts_with(*options_.comment)) {
      return options_.comment->size();
    }
    if (options_.comment == "") return 0;
    const std::string_view mark = comment_mark(name);
    const bool names_a_share = mark == "%" && (!separator_.runs || table_.header.cells[0].quoted);
    return !names_a_share && name.substr(mark.size()).starts_with(' ') ? mark.size() : 0;
  }

  [[nodiscard]] std::string name_at(size_t index) const {
    const std::string text = table_.header.cells[index].text();
    std::string_view name = trimmed(text);
    if (index == 0) name = trimmed(name.substr(mark_length(name)));
    if (is_guarded(name)) name.remove_prefix(1);
    return std::string(name);
  }

  void name_columns() {
    // pandas and R leave the column of row names unnamed. Any other column without a name must be empty.
    const bool first_is_used = std::ranges::any_of(table_.rows, [](const Row& row) { return !row.cells[0].blank(); });
    std::set<std::string> seen;
    for (size_t i = 0; i < table_.header.cells.size(); ++i) {
      const std::string name = name_at(i);
      if (name.empty() && (i > 0 || !first_is_used)) continue;
      if (seen.contains(name)) {
        throw Fault(fmt::format("two columns are named {}\nRename one, or give header = N if line N is the header.",
                                shown(name)),
                    {file_, table_.header.line});
      }
      seen.insert(name);
      table_.columns.push_back({name, i});
    }
  }

  void check_listed(const std::vector<std::string>& listed) const {
    std::vector<std::string> names;
    for (const Column& column : table_.columns) names.push_back(column.name);
    for (const std::string& name : listed) {
      if (lists(names, name)) continue;
      std::string cause = "there is no column " + shown(name);
      const std::string guess = nearest_name(name, names);
      if (!guess.empty()) cause += fmt::format("\nDid you mean {}?", shown(guess));
      throw Fault(cause, {file_, table_.header.line});
    }
  }

  // Comments are skipped unasked only above the table. Within it, one could as well be a row.
  void refuse_comment(const Row& row) const {
    if (options_.comment || !is_marked(row)) return;
    const size_t width = table_.columns.back().index + 1;
    const bool fits = row.cells.size() >= width && row.reach() <= width;
    if (fits && !(has_comments_ && is_comment(row) && !row.cells[0].quoted)) return;
    throw Fault(fmt::format("this line looks like a comment, but it is within the table\n"
                            "Give comment = \"{}\" to skip all such lines, or comment = false if they are rows.",
                            comment_mark(row.cells[0].raw)),
                {file_, row.line});
  }

  [[noreturn]] void refuse_width(const Row& row, size_t count, size_t width) const {
    throw Fault(fmt::format("this line has {} cell{}, but line {} has {}\n"
                            "A cell that holds the separator needs quotes. If the table starts or ends elsewhere, give "
                            "header = N or last = N.",
                            count, count == 1 ? "" : "s", table_.header.line, width),
                {file_, row.line});
  }

  void check_shape(const Row& row) const {
    if (row.flaw != nullptr) {
      throw Fault(fmt::format("{}\nInside quotes, a quote is written twice.", row.flaw), {file_, row.line});
    }
    const size_t width = table_.columns.back().index + 1;
    if (row.cells.size() < width) refuse_width(row, row.cells.size(), width);
    if (row.reach() > width) refuse_width(row, row.reach(), width);

    auto named = table_.columns.begin();
    for (size_t i = 0; i < width; ++i) {
      if (named->index == i) {
        ++named;
      } else if (!row.cells[i].blank()) {
        throw Fault(fmt::format("{} is in column {}, which has no name on line {}\n"
                                "Name it, or give header = N if line N is the header.",
                                shown(row.cells[i].raw), i + 1, table_.header.line),
                    {file_, row.line});
      }
    }
  }

  const std::string& file_;
  const CsvOptions& options_;
  Lines lines_;
  Separator separator_;
  Table table_;
  int line_above_ = 0;  // Of the header or the last comment: the rows are below it.
  bool has_comments_ = false;
};

}  // namespace

Table find_table(std::string_view text, const std::string& file, const CsvOptions& options) {
  return TableFinder(file, options).find(text);
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return folded_name(each) == folded_name(name); });
}

bool is_guarded(std::string_view cell) { return cell.starts_with('\'') && needs_text_guard(cell); }

}  // namespace skein::csv
