#include "sweep/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "data/csv_number.h"
#include "sweep/result.h"

namespace skein::sweep {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(csv::trimmed(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  parts.push_back(csv::trimmed(text));
  return parts;
}

[[noreturn]] void refuse_size() {
  throw std::invalid_argument(fmt::format("that is over the limit of {} runs", kMostRuns));
}

// Scaled to whole numbers, the steps add up without error, and one division rounds each value correctly.
void add_range(std::string_view text, const std::array<double, 3>& range, std::vector<std::string>& values) {
  constexpr double kLargestExactPowerOfTen = 1e22;
  double scale = 1;
  const auto exact = [&](double number) {
    return std::abs(number * scale) < 0x1p53 && std::round(number * scale) / scale == number;
  };
  while (!std::ranges::all_of(range, exact)) {
    if (scale == kLargestExactPowerOfTen)
      throw std::invalid_argument(fmt::format("'{}' has too many digits to count through exactly", text));
    scale *= 10;
  }
  const int64_t from = std::llround(range[0] * scale);
  const int64_t to = std::llround(range[1] * scale);
  const int64_t step = std::llround(range[2] * scale);
  if (step == 0 || (from != to && (to > from) != (step > 0))) {
    throw std::invalid_argument(
        fmt::format("in '{}', steps of {} never lead from {} to {}", text, range[2], range[0], range[1]));
  }
  const int64_t steps = (to - from) / step;
  if (static_cast<size_t>(steps) + values.size() >= kMostRuns) refuse_size();
  for (int64_t i = 0; i <= steps; ++i) values.push_back(number_text(static_cast<double>(from + (i * step)) / scale));
}

}  // namespace

std::vector<std::string> axis_values(std::string_view text) {
  std::vector<std::string> values;
  for (const std::string_view item : split(text, ',')) {
    if (item.empty()) throw std::invalid_argument(fmt::format("a value is missing in '{}'", text));
    const std::vector<std::string_view> parts = split(item, ':');
    const auto number = [&](size_t part) { return csv::parse_number(parts[part], '.'); };
    if (parts.size() == 1 || !number(0)) {
      values.emplace_back(item);
    } else if (parts.size() == 3 && number(1) && number(2)) {
      add_range(item, {*number(0), *number(1), *number(2)}, values);
    } else {
      throw std::invalid_argument(fmt::format("'{}' is not FROM:TO:STEP", item));
    }
  }
  std::set<std::string_view> seen;
  for (const std::string& value : values) {
    if (!seen.insert(value).second) throw std::invalid_argument(fmt::format("'{}' is given twice", value));
  }
  return values;
}

size_t Plan::runs() const {
  size_t count = seeds;
  for (const Axis& axis : axes) count = std::min(count, kMostRuns + 1) * axis.values.size();
  if (count > kMostRuns) refuse_size();
  return count;
}

const std::string& Plan::value_of(size_t run, size_t axis) const {
  size_t combination = run / seeds;
  for (size_t faster = axis + 1; faster < axes.size(); ++faster) combination /= axes[faster].values.size();
  return axes[axis].values[combination % axes[axis].values.size()];
}

engine::Options Plan::options_of(size_t run) const {
  engine::Options options = model;
  options.seed = seed_of(run);
  for (size_t axis = 0; axis < axes.size(); ++axis)
    options.settings.emplace_back(axes[axis].param, value_of(run, axis));
  return options;
}

uint64_t Plan::key_of(size_t run) const {
  const engine::Options options = options_of(run);
  std::string text = fmt::format("{} {} {} {} {}", release, options.seed, ticks, every_tick,
                                 std::filesystem::path(model.model).filename().string());
  for (const auto& [name, value] : options.settings) text.append(1, '\0').append(name).append(1, '\0').append(value);
  return checksum(text);
}

}  // namespace skein::sweep
