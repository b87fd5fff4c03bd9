#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace skein {

/// Whether a spreadsheet would take this string for a formula, a number, a date or a truth value.
/// CsvWriter puts an apostrophe before exactly these, and `read_csv` takes it off again.
[[nodiscard]] bool needs_text_guard(std::string_view text);

/// Writes CSV cell by cell: UTF-8, commas, "\n". Numbers read back exactly, and strings stay text in a spreadsheet.
/// Failure: a file that cannot be made or written, as on a full disk, throws a Fault that names it.
class CsvWriter {
 public:
  /// Collects the text for `take`.
  CsvWriter() = default;
  /// Makes or empties the file at once. "-" is standard output. Only `flush` and `close` report a failed last write.
  explicit CsvWriter(std::string path);

  CsvWriter& text(std::string_view value);
  /// As `text`, for a value in a column of strings: `inf` and `nan` get quotes, to tell them from the numbers.
  CsvWriter& string(std::string_view value);
  /// No value is a blank.
  CsvWriter& number(std::optional<double> value);
  CsvWriter& integer(int64_t value);
  CsvWriter& unsigned_integer(uint64_t value);
  CsvWriter& boolean(bool value);
  CsvWriter& blank();
  void end_row();
  /// Adds whole rows that another writer made.
  void rows(std::string_view csv);

  void flush();
  void close();
  [[nodiscard]] std::string take();

 private:
  std::string& next_cell();
  void write_text(std::string_view value, bool quoted);
  void write_out();
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, nullptr};
  std::string buffer_;
  size_t row_start_ = 0;
  bool row_begun_ = false;
};

}  // namespace skein
