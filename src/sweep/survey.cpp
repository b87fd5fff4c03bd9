#include "sweep/survey.h"

#include <fmt/format.h>

#include "data/text_file.h"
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
  for (size_t param = 0; param < plan.design.params.size(); ++param)
    options.settings.emplace_back(plan.design.params[param], plan.design.values[param]);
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

Survey load_somehow(Plan& plan, std::string_view design) {
  if (plan.start) return {.schema = plan.start->schema};
  try {
    return load_once(plan.model);
  } catch (const Fault&) {
    if (!plan.design_file.empty()) plan.design = read_design(design, plan.design_file, nullptr);
    return load_with_first_values(plan);
  }
}

const protocol::ParamInfo& varied_param(const protocol::Schema& schema, const std::string& name) {
  try {
    return param_named(schema, name);
  } catch (const Fault& fault) {
    throw Fault("--vary: " + fault.cause);
  }
}

void check_params_can_vary(const Plan& plan, const protocol::Schema& schema) {
  for (const std::string& name : plan.varied()) {
    const std::optional<Place>& read_at = param_named(schema, name).read_while_loading;
    if (!plan.start || !read_at) continue;
    throw Fault(fmt::format("param '{}' cannot vary in runs that branch, because {}:{} read it while the model loaded",
                            name, read_at->file, read_at->line),
                {plan.from});
  }
}

void check_gatherings(const Plan& plan, const protocol::Schema& schema) {
  for (const Gathering& gathering : plan.gatherings) {
    const auto find = gathering.is_log ? run::find_log : run::find_kind;
    find(schema, gathering.output.table);
  }
}

// It warns where a string's value could have been meant as text, but is a range.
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

}  // namespace

Survey survey_model(Plan& plan) {
  const bool has_file = !plan.design_file.empty();
  const std::string design = has_file ? read_file(plan.design_file) : "";
  plan.start = load_start(plan);
  Survey survey = load_somehow(plan, design);
  if (has_file) plan.design = read_design(design, plan.design_file, survey.schema.get());

  plan.check_params();
  survey.colons = choose_colons(plan, *survey.schema);
  check_params_can_vary(plan, *survey.schema);
  check_gatherings(plan, *survey.schema);
  plan.read_values(survey.colons);
  return survey;
}

}  // namespace skein::sweep
