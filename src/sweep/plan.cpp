#include "sweep/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "run/usage_error.h"
#include "sweep/result.h"
#include "sweep/values.h"

namespace skein::sweep {
namespace {

size_t seeds_each(const Plan& plan) { return std::max<size_t>(plan.seeds.size(), 1); }

// How many runs in a row share a value of everything that is slower than this axis.
size_t runs_from_axis(const Plan& plan, size_t first_axis) {
  size_t count = seeds_each(plan);
  // The cap keeps the product from overflowing.
  for (size_t axis = first_axis; axis < plan.axes.size(); ++axis)
    count = std::min(count * plan.axes[axis].values.size(), kMostRuns + 1);
  return count;
}

}  // namespace

std::vector<std::string> Plan::varied() const {
  std::vector<std::string> params = design.params;
  for (const Axis& axis : axes) params.push_back(axis.param);
  return params;
}

void Plan::check_params() const {
  const std::vector<std::string> params = varied();
  for (const std::string& param : params) {
    if (std::ranges::count(params, param) > 1) throw run::UsageError(fmt::format("'{}' is varied twice", param));
    const auto sets_it = [&](const auto& setting) { return setting.first == param; };
    if (std::ranges::any_of(model.settings, sets_it)) {
      throw run::UsageError(fmt::format("'{}' is both set and varied", param));
    }
  }
  if (!design.seeds.empty() && !seeds.empty())
    throw run::UsageError("the design has a column of seeds, so no others can be given");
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

size_t Plan::runs() const { return std::min(design.rows, kMostRuns + 1) * runs_from_axis(*this, 0); }

uint64_t Plan::seed_of(size_t run) const {
  if (!seeds.empty()) return seeds[run % seeds.size()];
  if (!design.seeds.empty()) return design.seeds[run / runs_from_axis(*this, 0)];
  return start ? start->seed : model.seed;
}

const std::string& Plan::value_of(size_t run, size_t param) const {
  const size_t designed = design.params.size();
  if (param < designed) return design.values[run / runs_from_axis(*this, 0) * designed + param];
  const size_t axis = param - designed;
  const std::vector<std::string>& values = axes[axis].values;
  return values[run / runs_from_axis(*this, axis + 1) % values.size()];
}

engine::Branch Plan::changes_of(size_t run) const {
  engine::Branch changes{.seed = seed_of(run), .settings = model.settings};
  const std::vector<std::string> params = varied();
  for (size_t param = 0; param < params.size(); ++param)
    changes.settings.emplace_back(params[param], value_of(run, param));
  return changes;
}

uint64_t Plan::key_of(size_t run) const {
  const std::string origin =
      start ? std::to_string(start->key) : std::filesystem::path(model.model).filename().string();
  std::string text = fmt::format("{} {} {} {} {}", release, seed_of(run), ticks, every_tick, origin);
  for (const Gathering& gathering : gatherings) text += '\n' + gathering.output.table;
  for (const auto& [name, value] : changes_of(run).settings) text += '\0' + name + '\0' + value;
  return checksum(text);
}

}  // namespace skein::sweep
