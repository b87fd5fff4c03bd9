#include "data/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/fault.h"
#include "data/csv_header.h"
#include "data/csv_number.h"
#include "data/csv_separator.h"
#include "data/csv_writer.h"
#include "platform/assert.h"

namespace skein::csv {
namespace {

void drop_line(std::string_view& text) {
  const size_t end = text.find('\n');
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
}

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
      number_columns();
    } else {
      take_header();
      name_columns();
    }
    SKEIN_ASSERT(!table_.columns.empty());
    check_listed(options_.text);
    check_listed(options_.numbers);
    for (const Row& row : table_.rows) check_shape(row);
    return std::move(table_);
  }

 private:
  void split(std::string_view text) {
    int first_line = 1;
    std::optional<char> separator = options_.separator;
    if (const std::optional<char> declared = declared_separator(text)) {
      if (!separator) separator = declared;
      drop_line(text);
      ++first_line;
    }
    while (first_line < options_.header.value_or(0) && !text.empty()) {
      drop_line(text);
      ++first_line;
    }

    table_.separator = separator ? *separator : find_separator(text, first_line, file_);
    std::vector<Row>& rows = table_.rows;
    rows = split_rows(text, first_line, table_.separator);
    std::erase_if(rows, [&](const Row& row) { return options_.last && row.line > *options_.last; });
    if (options_.header > 0 && (rows.empty() || rows[0].line != options_.header)) {
      throw Fault("the header should be on this line, but there is nothing here", {file_, *options_.header});
    }
    if (rows.empty()) throw Fault("this file is empty", {file_});
  }

  void number_columns() {
    table_.header = table_.rows[0];
    for (size_t i = 0; i < table_.header.cells.size(); ++i) table_.columns.push_back({std::to_string(i + 1), i});
  }

  void take_header() {
    std::vector<Row>& rows = table_.rows;
    const size_t index = options_.header ? 0 : find_header(rows, file_);
    table_.header = rows[index];
    rows.erase(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(index) + 1);
    if (table_.header.flaw != nullptr) throw Fault(table_.header.flaw, {file_, table_.header.line});
  }

  [[nodiscard]] std::string name_at(size_t index) const {
    std::string name(trimmed(table_.header.cells[index].text()));
    if (index == 0 && name.starts_with("# ")) name = trimmed(name.substr(1));
    if (is_guarded(name)) name.erase(0, 1);
    return name;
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
      throw Fault(fmt::format("there is no column {}\nDid you mean {}?", shown(name), shown(nearest_name(name, names))),
                  {file_, table_.header.line});
    }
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
  Table table_;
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
