#include "sweep/design.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "data/csv_number.h"
#include "data/csv_table.h"
#include "data/text_file.h"

namespace skein::sweep {
namespace {

constexpr std::string_view kParamsPrefix = "params/";

// What one column of the file is for.
struct Meaning {
  enum class Use : uint8_t { param, seed, row_names };
  Use use = Use::param;
  std::string param;
  const protocol::ParamValue* type = nullptr;  // Null if it is not known.

  template <class T>
  [[nodiscard]] bool holds() const {
    return type != nullptr && std::holds_alternative<T>(*type);
  }
};

// A name that is spelled otherwise, as "Birth Rate" for birth_rate, counts if only one param can be meant.
const protocol::ParamInfo& param_meant(const protocol::Schema& schema, const std::string& name) {
  const auto is_alike = [&](const protocol::ParamInfo& param) { return folded_name(param.name) == folded_name(name); };
  if (std::ranges::count_if(schema.params, is_alike) == 1) return *std::ranges::find_if(schema.params, is_alike);
  return param_named(schema, name);
}

Meaning meaning_of(const csv::Table& table, const csv::Column& column, const protocol::Schema* schema) {
  if (table.header.cells[column.index].blank()) return {.use = Meaning::Use::row_names};
  if (folded_name(column.name) == "seed") return {.use = Meaning::Use::seed};
  const std::string name = column.name.substr(column.name.starts_with(kParamsPrefix) ? kParamsPrefix.size() : 0);
  if (schema == nullptr) return {.param = name};
  const protocol::ParamInfo& param = param_meant(*schema, name);
  return {.param = param.name, .type = &param.initial};
}

// Digits are read as they stand, since a double cannot hold every seed.
uint64_t seed_in(const CsvValue& cell) {
  const auto* const found = std::get_if<std::string>(&cell);
  const std::string text = found != nullptr ? *found : "";
  const std::string_view digits = csv::trimmed(text);
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), seed);
  if (error == std::errc() && end == digits.data() + digits.size()) return seed;

  // pandas and NumPy may write a whole number as "4.0" or "4.000e+00". A form such as "4.000" could mean thousands.
  constexpr double kLargestExact = 0x1p53;
  const std::optional<double> number = csv::parse_number(digits, '.');
  const bool is_whole = number && *number >= 0 && *number < kLargestExact && *number == std::floor(*number);
  if (is_whole && csv::parse_number(digits, ',').value_or(*number) == *number) return uint64_t(*number);
  throw Fault(fmt::format("a seed is a whole number of 0 or more, not {}", csv::shown(text)));
}

std::string setting_in(const CsvValue& cell, const Meaning& meaning) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* truth = std::get_if<bool>(&cell)) return *truth ? "true" : "false";
  if (const auto* number = std::get_if<double>(&cell)) {
    const bool is_truth = meaning.holds<bool>() && (*number == 0 || *number == 1);
    if (is_truth) return *number == 1 ? "true" : "false";
    return number_text(*number);
  }
  if (meaning.holds<std::string>()) return "";
  throw Fault(fmt::format("'{}' has no value in this row", meaning.param));
}

class DesignReader {
 public:
  DesignReader(std::string_view bytes, const std::string& file) : bytes_(bytes), file_(file) {}

  Design read(const protocol::Schema* schema) {
    const std::string text = with_own_advice([&] { return decode_text(bytes_, file_); });
    const csv::Table table = with_own_advice([&] { return csv::find_table(text, file_, {}); });
    at_line(table.header.line, [&] { read_header(table, schema); });
    const std::vector<CsvColumn> columns = with_own_advice([&] { return read_csv(text, file_, options_); });
    design_.rows = table.rows.size();
    for (size_t row = 0; row < design_.rows; ++row) at_line(table.rows[row].line, [&] { read_row(columns, row); });
    return std::move(design_);
  }

 private:
  // The reader's own advice is to give options, which only `sk.read_csv` has.
  template <class Read>
  static std::invoke_result_t<Read> with_own_advice(const Read& read) {
    try {
      return read();
    } catch (Fault& fault) {
      fault.cause = fault.cause.substr(0, fault.cause.find('\n')) +
                    "\nA design is a line of params' names and then a line for each combination, with nothing else."
                    "\nCommas between the cells and points in the numbers leave no doubt.";
      throw;
    }
  }

  template <class Read>
  void at_line(int line, const Read& read) const {
    try {
      read();
    } catch (Fault& fault) {
      fault.place = {file_, line};
      throw;
    }
  }

  void read_header(const csv::Table& table, const protocol::Schema* schema) {
    for (const csv::Column& column : table.columns) {
      const Meaning& meaning = meanings_.emplace_back(meaning_of(table, column, schema));
      const bool is_param = meaning.use == Meaning::Use::param;
      if (!is_param || meaning.holds<std::string>()) options_.text.push_back(column.name);
      if (meaning.holds<double>()) options_.numbers.push_back(column.name);
      if (!is_param) continue;
      if (std::ranges::count(design_.params, meaning.param) > 0)
        throw Fault(fmt::format("two columns are for the param '{}'", meaning.param));
      design_.params.push_back(meaning.param);
    }
    if (table.rows.empty()) throw Fault("the design has no rows under this line");
  }

  void read_row(const std::vector<CsvColumn>& columns, size_t row) {
    for (size_t column = 0; column < columns.size(); ++column) {
      const CsvValue& cell = columns[column].values[row];
      const Meaning& meaning = meanings_[column];
      if (meaning.use == Meaning::Use::param) design_.values.push_back(setting_in(cell, meaning));
      if (meaning.use == Meaning::Use::seed) design_.seeds.push_back(seed_in(cell));
    }
  }

  std::string_view bytes_;
  const std::string& file_;
  std::vector<Meaning> meanings_;  // By column.
  CsvOptions options_;
  Design design_;
};

}  // namespace

Design read_design(std::string_view bytes, const std::string& file, const protocol::Schema* schema) {
  return DesignReader(bytes, file).read(schema);
}

const protocol::ParamInfo& param_named(const protocol::Schema& schema, const std::string& name) {
  std::vector<std::string> names;
  for (const protocol::ParamInfo& param : schema.params) {
    if (param.name == name) return param;
    names.push_back(param.name);
  }
  const std::string guess = nearest_name(name, names);
  std::string advice = fmt::format("Its params: {}.", fmt::join(names, ", "));
  if (names.empty()) advice = "It has none.";
  if (!guess.empty()) advice = fmt::format("Did you mean '{}'?", guess);
  throw Fault(fmt::format("the model has no param '{}'\n{}", name, advice));
}

}  // namespace skein::sweep
