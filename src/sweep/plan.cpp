#include "sweep/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "run/usage_error.h"
#include "sweep/result.h"
#include "sweep/values.h"

namespace skein::sweep {

void Plan::check_params() const {
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, axis.param, &Axis::param) > 1) {
      throw run::UsageError(fmt::format("'{}' is varied twice", axis.param));
    }
    const auto sets_it = [&](const auto& setting) { return setting.first == axis.param; };
    if (std::ranges::any_of(model.settings, sets_it)) {
      throw run::UsageError(fmt::format("'{}' is both set and varied", axis.param));
    }
  }
}

void Plan::read_values(std::string_view colons) {
  if (colons.size() != axes.size()) throw Fault("the ranks were not all given the same command and release");
  try {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      axes[axis].values = axis_values(axes[axis].text, static_cast<Colons>(colons[axis]));
    }
  } catch (const run::UsageError& error) {
    throw run::UsageError(fmt::format("--vary: {}", error.what()));
  }
  if (runs() > kMostRuns) throw run::UsageError(fmt::format("that is over the limit of {} runs", kMostRuns));
}

size_t Plan::runs() const {
  size_t count = seeds;
  // The cap keeps the product from overflowing.
  for (const Axis& axis : axes) count = std::min(count, kMostRuns + 1) * axis.values.size();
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
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    options.settings.emplace_back(axes[axis].param, value_of(run, axis));
  }
  return options;
}

uint64_t Plan::key_of(size_t run) const {
  const engine::Options options = options_of(run);
  std::string text = fmt::format("{} {} {} {} {}", release, options.seed, ticks, every_tick,
                                 std::filesystem::path(model.model).filename().string());
  for (const auto& [name, value] : options.settings) text += '\0' + name + '\0' + value;
  return checksum(text);
}

}  // namespace skein::sweep
