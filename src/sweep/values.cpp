#include "sweep/values.h"

#include <fmt/core.h>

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

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(csv::trimmed(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  parts.push_back(csv::trimmed(text));
  return parts;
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

std::vector<std::string> axis_values(std::string_view text) {
  std::vector<std::string> values;
  for (const std::string_view item : split(text, ',')) {
    if (item.empty()) throw UsageError(fmt::format("a value is missing in '{}'", text));
    if (starts_like_a_range(item)) {
      add_range(item, values);
    } else {
      values.emplace_back(item);
    }
  }
  check_distinct(values);
  return values;
}

}  // namespace skein::sweep
