#include "data/csv_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "base/fault.h"
#include "data/csv_number.h"
#include "data/npos.h"
#include "data/unicode.h"

namespace skein {
namespace {

// A spreadsheet takes these in any letter case. The first tests spare most strings the folding.
bool is_truth_value(std::string_view text) {
  const bool could_be_true = text.size() == 4 && (text[0] == 't' || text[0] == 'T');
  const bool could_be_false = text.size() == 5 && (text[0] == 'f' || text[0] == 'F');
  if (!could_be_true && !could_be_false) return false;
  const std::string small = lower_case(text);
  return small == "true" || small == "false";
}

// A number, a date, a time or an amount. "E2" is a name, and "2E2" is not.
bool is_in_digits(std::string_view text) {
  if (!csv::has_digit(text)) return false;
  if (text.find_first_not_of("0123456789.,:/+-eE%$() ") != npos) return csv::is_number(text);  // Such as 1'234.
  return text.find_first_of("0123456789") < text.find_first_of("eE");
}

// Semicolons and tabs count too: some spreadsheets split on them, and what follows could be a formula.
bool breaks_cell(char letter) {
  return letter == ',' || letter == ';' || letter == '\t' || letter == '"' || letter == '\r' || letter == '\n';
}

bool needs_quotes(std::string_view text) {
  return std::ranges::any_of(text, breaks_cell) || csv::trimmed(text).size() != text.size();
}

}  // namespace

bool needs_text_guard(std::string_view text) {
  // Most strings start with a letter, and those are neither formulas nor in digits.
  if (!text.empty() && csv::is_ascii_letter(text[0])) return is_truth_value(csv::trimmed(text));

  // Apostrophes are skipped so that a string which already looks guarded gets one more, and reads back unchanged.
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  if (text.empty()) return false;
  const bool starts_formula = std::string_view("=+-@\t\r\n").find(text[0]) != npos;
  return starts_formula || is_truth_value(csv::trimmed(text)) || is_in_digits(text);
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
  if (row_begun_) buffer_ += ',';
  row_begun_ = true;
  return buffer_;
}

CsvWriter& CsvWriter::text(std::string_view value) {
  write_text(value, needs_quotes(value));
  return *this;
}

CsvWriter& CsvWriter::string(std::string_view value) {
  write_text(value, needs_quotes(value) || csv::is_number_in_letters(value));
  return *this;
}

void CsvWriter::write_text(std::string_view value, bool quoted) {
  std::string& out = next_cell();
  if (quoted) out += '"';
  if (needs_text_guard(value)) out += '\'';
  if (!quoted) {
    out += value;
    return;
  }
  for (const char letter : value) {
    if (letter == '"') out += '"';
    out += letter;
  }
  out += '"';
}

CsvWriter& CsvWriter::number(std::optional<double> value) {
  std::string& out = next_cell();
  if (!value) return *this;
  const double plain = std::isnan(*value) ? NAN : *value;  // Never "-nan".
  constexpr size_t kLongestNumber = 32;
  std::array<char, kLongestNumber> digits{};
  char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), plain);
  out.append(digits.data(), end);
  return *this;
}

CsvWriter& CsvWriter::integer(int64_t value) {
  next_cell() += fmt::format_int(value).c_str();
  return *this;
}

CsvWriter& CsvWriter::unsigned_integer(uint64_t value) {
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
