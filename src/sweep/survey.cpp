#include "sweep/survey.h"

#include <fmt/format.h>

#include "sweep/values.h"

namespace skein::sweep {
namespace {

Survey load_once(engine::Options options) {
  options.warn = [](const std::string&) {};  // The runs will give them.
  options.threads = 1;
  const engine::Simulation simulation(options);
  Survey survey{.schema = simulation.schema()};
  for (const auto& [name, bytes] : simulation.files()) survey.files.push_back(name);
  return survey;
}

engine::Options with_first_values(const Plan& plan, Colons colons) {
  engine::Options options = plan.model;
  for (const Axis& axis : plan.axes) options.settings.emplace_back(axis.param, first_value(axis.text, colons));
  return options;
}

// For a model that needs its varied params in order to load. Their types are not known until it has.
Survey load_with_first_values(const Plan& plan) {
  const engine::Options as_numbers = with_first_values(plan, Colons::ranges);
  const engine::Options as_strings = with_first_values(plan, Colons::either);
  try {
    return load_once(as_numbers);
  } catch (const Fault&) {
    if (as_strings.settings == as_numbers.settings) throw;
  }
  return load_once(as_strings);
}

const protocol::ParamInfo& varied_param(const protocol::Schema& schema, const std::string& name) {
  std::vector<std::string> names;
  for (const protocol::ParamInfo& param : schema.params) {
    if (param.name == name) return param;
    names.push_back(param.name);
  }
  const std::string guess = nearest_name(name, names);
  std::string advice = fmt::format("Its params: {}.", fmt::join(names, ", "));
  if (names.empty()) advice = "It has none.";
  if (!guess.empty()) advice = fmt::format("Did you mean '{}'?", guess);
  throw Fault(fmt::format("--vary: the model has no param '{}'\n{}", name, advice));
}

}  // namespace

Survey survey_model(const Plan& plan) {
  try {
    return load_once(plan.model);
  } catch (const Fault&) {
    return load_with_first_values(plan);
  }
}

std::string choose_colons(const Plan& plan, const protocol::Schema& schema) {
  std::string chosen;
  for (const Axis& axis : plan.axes) {
    const Colons colons = colons_for(varied_param(schema, axis.param));
    chosen += static_cast<char>(colons);
    const std::string_view range = first_range(axis.text, colons);
    if (colons != Colons::either || range.empty() || !plan.model.warn) continue;
    plan.model.warn(
        fmt::format("warning: --vary: '{}' is taken for a range, though '{}' is a string\n"
                    "  If it is one value, write each colon as \\: and put the list in quotes.",
                    range, axis.param));
  }
  return chosen;
}

}  // namespace skein::sweep
