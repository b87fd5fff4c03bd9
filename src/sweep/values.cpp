#include "sweep/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "data/csv_number.h"
#include "run/usage_error.h"
#include "sweep/plan.h"

namespace skein::sweep {
namespace {

using run::UsageError;

struct Range {
  double from = 0;
  double to = 0;
  double step = 0;
};

// A separator that follows a backslash is not one.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool escaped = at > 0 && text[at - 1] == '\\';
    if (text[at] != separator || escaped) continue;
    parts.push_back(csv::trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  parts.push_back(csv::trimmed(text.substr(start)));
  return parts;
}

// Other backslashes stay, as in a path or a pattern.
std::string unescaped(std::string_view item) {
  std::string value;
  for (const char letter : item) {
    if ((letter == ',' || letter == ':') && value.ends_with('\\')) value.pop_back();
    value += letter;
  }
  return value;
}

bool starts_like_a_range(std::string_view item) {
  const std::vector<std::string_view> parts = split(item, ':');
  return parts.size() > 1 && csv::parse_number(parts[0], '.');
}

std::optional<Range> range_of(std::string_view item) {
  const std::vector<std::string_view> parts = split(item, ':');
  if (parts.size() != 3) return std::nullopt;
  const std::optional<double> from = csv::parse_number(parts[0], '.');
  const std::optional<double> to = csv::parse_number(parts[1], '.');
  const std::optional<double> step = csv::parse_number(parts[2], '.');
  if (!from || !to || !step) return std::nullopt;
  return Range{*from, *to, *step};
}

bool reaches_its_end(const Range& range) {
  if (range.step == 0) return false;
  return range.from == range.to || (range.to > range.from) == (range.step > 0);
}

bool is_sound_range(std::string_view item) {
  const std::optional<Range> range = range_of(item);
  return range && reaches_its_end(*range);
}

// Two digits of minutes or seconds, perhaps with a fraction.
bool is_sixtieths(std::string_view part) {
  const std::string_view whole = part.substr(0, part.find('.'));
  return whole.size() == 2 && whole[0] >= '0' && whole[0] <= '5';
}

// "9:15:30" and "01:02:2024" are sound ranges too. `item` has three parts.
bool looks_like_a_time_or_date(std::string_view item) {
  const std::vector<std::string_view> parts = split(item, ':');
  const bool has_leading_zero = std::ranges::any_of(parts, csv::is_code);
  return has_leading_zero || (is_sixtieths(parts[1]) && is_sixtieths(parts[2]));
}

bool is_meant_as_range(std::string_view item, Colons colons) {
  if (colons == Colons::ranges) return starts_like_a_range(item);
  return colons == Colons::either && is_sound_range(item) && !looks_like_a_time_or_date(item);
}

bool holds_a_colon(const protocol::ParamValue& value) {
  const auto* const text = std::get_if<std::string>(&value);
  return text != nullptr && text->find(':') != std::string::npos;
}

// The least power of ten that makes all three numbers whole.
std::optional<double> scale_of(const Range& range) {
  constexpr int kMostDecimals = 22;  // No higher power of ten is exact as a double.
  constexpr double kLargestExactWhole = 0x1p53;
  double scale = 1;
  const auto is_whole = [&](double number) {
    return std::abs(number * scale) < kLargestExactWhole && std::round(number * scale) / scale == number;
  };
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals) {
    if (is_whole(range.from) && is_whole(range.to) && is_whole(range.step)) return scale;
    scale *= 10;
  }
  return std::nullopt;
}

// Scaled to whole numbers, the steps add up without error, and one division rounds each value correctly.
void add_range(std::string_view item, std::vector<std::string>& values) {
  const std::optional<Range> range = range_of(item);
  if (!range) throw UsageError(fmt::format("'{}' is not FROM:TO:STEP", item));
  const std::optional<double> scale = scale_of(*range);
  if (!scale) throw UsageError(fmt::format("'{}' has too many digits to count through exactly", item));
  if (!reaches_its_end(*range)) {
    throw UsageError(
        fmt::format("in '{}', steps of {} never lead from {} to {}", item, range->step, range->from, range->to));
  }

  const int64_t from = std::llround(range->from * *scale);
  const int64_t to = std::llround(range->to * *scale);
  const int64_t step = std::llround(range->step * *scale);
  const int64_t steps = (to - from) / step;
  if (static_cast<size_t>(steps) + values.size() >= kMostRuns) {
    throw UsageError(fmt::format("that is over the limit of {} runs", kMostRuns));
  }
  for (int64_t i = 0; i <= steps; ++i) values.push_back(number_text(static_cast<double>(from + (i * step)) / *scale));
}

void check_distinct(const std::vector<std::string>& values) {
  std::set<std::string_view> seen;
  for (const std::string& value : values) {
    const bool is_new = seen.insert(value).second;
    if (!is_new) throw UsageError(fmt::format("'{}' is given twice", value));
  }
}

}  // namespace

Colons colons_for(const protocol::ParamInfo& param) {
  if (!std::holds_alternative<std::string>(param.initial)) return Colons::ranges;
  if (holds_a_colon(param.initial) || std::ranges::any_of(param.choices, holds_a_colon)) return Colons::text;
  return Colons::either;
}

std::string_view first_range(std::string_view text, Colons colons) {
  for (const std::string_view item : split(text, ',')) {
    if (is_meant_as_range(item, colons)) return item;
  }
  return {};
}

std::string first_value(std::string_view text, Colons colons) {
  const std::string_view item = split(text, ',').front();
  const std::optional<Range> range = range_of(item);
  if (range && reaches_its_end(*range) && is_meant_as_range(item, colons)) return number_text(range->from);
  return unescaped(item);
}

std::vector<std::string> axis_values(std::string_view text, Colons colons) {
  std::vector<std::string> values;
  for (const std::string_view item : split(text, ',')) {
    if (item.empty()) throw UsageError(fmt::format("a value is missing in '{}'", text));
    if (is_meant_as_range(item, colons)) {
      add_range(item, values);
    } else {
      values.push_back(unescaped(item));
    }
  }
  check_distinct(values);
  return values;
}

}  // namespace skein::sweep
