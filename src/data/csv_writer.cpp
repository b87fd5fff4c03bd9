#include "data/csv_writer.h"

#include <fmt/compile.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "base/fault.h"

namespace skein {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0;
}

}  // namespace

bool needs_text_guard(std::string_view text) {
  // Apostrophes are skipped so that a string which already looks guarded gets one more, and reads back unchanged.
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  if (text.empty()) return false;
  if (std::string_view("=+-@\t\r\n").find(text[0]) != npos) return true;
  if (is_word(text, "true") || is_word(text, "false")) return true;
  return text.find_first_not_of("0123456789.,:/+-eE%$() ") == npos &&
         text.find_first_of("0123456789") < text.find_first_of("eE");
}

CsvWriter::CsvWriter(std::string path) : path_(std::move(path)) {
  if (path_ == "-") {
    file_ = {stdout, std::fflush};
    path_ = "standard output";
  } else {
    file_ = {std::fopen(path_.c_str(), "wbe"), std::fclose};
  }
  if (!file_) fail();
}

std::string& CsvWriter::next_cell() {
  if (std::exchange(row_begun_, true)) buffer_ += ',';
  return buffer_;
}

CsvWriter& CsvWriter::text(std::string_view value) {
  // Semicolons and tabs are quoted too: some spreadsheets split on them, and what follows could be a formula.
  const bool quoted = value.find_first_of(",;\t\"\r\n") != npos || value.starts_with(' ') || value.ends_with(' ');
  std::string& out = next_cell();
  if (quoted) out += '"';
  if (needs_text_guard(value)) out += '\'';
  for (const char letter : value) out.append(letter == '"' ? 2 : 1, letter);
  if (quoted) out += '"';
  return *this;
}

CsvWriter& CsvWriter::number(std::optional<double> value) {
  std::string& out = next_cell();
  if (!value) return *this;
  std::array<char, 32> digits{};
  out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), std::isnan(*value) ? NAN : *value));
  return *this;
}

CsvWriter& CsvWriter::integer(int64_t value) {
  next_cell() += fmt::format_int(value).c_str();
  return *this;
}

CsvWriter& CsvWriter::boolean(bool value) {
  next_cell() += value ? "true" : "false";
  return *this;
}

CsvWriter& CsvWriter::blank() {
  next_cell();
  return *this;
}

void CsvWriter::end_row() {
  if (buffer_.size() == row_start_) buffer_ += "\"\"";  // Readers skip an empty line.
  row_begun_ = false;
  rows("\n");
}

void CsvWriter::rows(std::string_view csv) {
  buffer_ += csv;
  if (file_) write_out();
  row_start_ = buffer_.size();
}

void CsvWriter::write_out() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size()) fail();
  buffer_.clear();
}

void CsvWriter::flush() {
  if (file_ && std::fflush(file_.get()) != 0) fail();
}

void CsvWriter::close() {
  if (file_ && file_.get_deleter()(file_.release()) != 0) fail();
}

std::string CsvWriter::take() {
  row_start_ = 0;
  return std::exchange(buffer_, {});
}

void CsvWriter::fail() const {
  throw Fault("cannot write this file: " + std::generic_category().message(errno), {path_});
}

}  // namespace skein
