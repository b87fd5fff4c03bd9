#include "packer/rehearsal.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace skein::packer {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

// Past this many combinations, params are varied one at a time.
constexpr size_t kMostCombinations = 32;
constexpr int64_t kTicksOfShortRun = 2;

std::vector<protocol::ParamValue> other_values(const protocol::ParamInfo& param) {
  std::vector<protocol::ParamValue> values = param.choices;
  if (std::holds_alternative<bool>(param.initial)) values = {false, true};
  std::erase(values, param.initial);
  return values;
}

// Each names every param that varies. The first has their present values.
std::vector<Settings> variations(const protocol::Schema& schema, bool read_while_loading) {
  std::vector<const protocol::ParamInfo*> varied;
  std::vector<Settings> all(1);
  size_t combinations = 1;
  for (const protocol::ParamInfo& param : schema.params) {
    if (param.read_while_loading.has_value() != read_while_loading || other_values(param).empty()) continue;
    varied.push_back(&param);
    all[0].emplace_back(param.name, protocol::as_typed(param.initial));
    combinations = std::min(combinations * (other_values(param).size() + 1), kMostCombinations + 1);
  }

  for (size_t place = 0; place < varied.size(); ++place) {
    const size_t to_vary = combinations <= kMostCombinations ? all.size() : 1;
    for (const protocol::ParamValue& value : other_values(*varied[place])) {
      for (size_t earlier = 0; earlier < to_vary; ++earlier) {
        Settings another = all[earlier];
        another[place].second = protocol::as_typed(value);
        all.push_back(std::move(another));
      }
    }
  }
  return all;
}

std::string as_options(const Settings& settings) {
  std::vector<std::string> options;
  for (const auto& [name, value] : settings) options.push_back(fmt::format("--set {}={}", name, value));
  return fmt::format("{}", fmt::join(options, " "));
}

class Rehearsal {
 public:
  Rehearsal(const run::Request& request, Objects& objects) : options_(request.model) {
    options_.lanes = 2;  // Any width will do, but for one.
    options_.on_kernel = [&objects](const ir::Kernel& kernel, const kernels::Target& target) {
      objects.add(kernel, target);
    };
    options_.warn = [this, sink = request.model.warn](const std::string& text) {
      const bool is_new = warnings_.insert(text).second;
      if (is_new && sink) sink(text);
    };
    options_.host = [this](const std::string& name, const std::string& /*arguments*/) -> std::string {
      asked_of_host_ = name;
      throw Fault("there is no host");
    };
  }

  void run_with_variations(const Settings& settings, const engine::RunPlan& plan) {
    const std::shared_ptr<const protocol::Schema> schema = run(settings, plan);
    const std::vector<Settings> all = variations(*schema, true);
    for (const Settings& variation : std::span(all).subspan(1)) {
      Settings both = settings;
      std::erase_if(both, [&](const auto& given) {
        return std::ranges::count(variation, given.first, &Settings::value_type::first) > 0;
      });
      both.insert(both.end(), variation.begin(), variation.end());
      try {
        run(both, {.ticks = std::min(plan.ticks.value_or(0), kTicksOfShortRun)});
      } catch (const Fault& fault) {
        options_.warn(fmt::format("warning: the pack may lack kernels for {}, with which the model fails: {}",
                                  as_options(variation), fault.cause.substr(0, fault.cause.find('\n'))));
      }
    }
  }

  std::map<std::string, std::string> files;

 private:
  std::shared_ptr<const protocol::Schema> run(const Settings& settings, engine::RunPlan plan) {
    engine::Options options = options_;
    options.settings = settings;
    auto simulation = std::make_unique<engine::Simulation>(options);
    asked_of_host_.clear();
    try {
      engine::Runner(*simulation, plan).run();
    } catch (const Fault&) {
      if (asked_of_host_.empty()) throw;
      keep_files_of(*simulation);
      simulation = run_until_host(options, std::move(plan), simulation->tick());
    }

    std::vector<engine::Branch> branches;
    for (Settings& each : variations(*simulation->schema(), false)) branches.push_back({.settings = std::move(each)});
    simulation->show_kernels(branches);
    keep_files_of(*simulation);
    return simulation->schema();
  }

  // Only the game has the answers, so the run is done again as far as the tick before its first question.
  std::unique_ptr<engine::Simulation> run_until_host(const engine::Options& options, engine::RunPlan plan,
                                                     int64_t tick) {
    options_.warn(fmt::format("warning: the model asks its host for '{}' at tick {}, so it has been run no further",
                              asked_of_host_, tick));
    auto simulation = std::make_unique<engine::Simulation>(options);
    plan.ticks = tick - 1;
    plan.goes_on = true;
    if (tick > 0) engine::Runner(*simulation, std::move(plan)).run();
    return simulation;
  }

  void keep_files_of(const engine::Simulation& simulation) { files.merge(simulation.options_as_loaded().files); }

  engine::Options options_;
  std::set<std::string> warnings_;
  std::string asked_of_host_;
};

}  // namespace

std::map<std::string, std::string> rehearse(const run::Request& request, Objects& objects) {
  Rehearsal rehearsal(request, objects);
  engine::RunPlan plan = request.plan;
  plan.on_failed_command = run::warn_of_failed_commands(request.model.warn);
  rehearsal.run_with_variations(request.model.settings, plan);
  if (!request.model.settings.empty()) rehearsal.run_with_variations({}, {.ticks = plan.ticks});
  return std::move(rehearsal.files);
}

}  // namespace skein::packer
