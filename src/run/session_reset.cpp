// A Session that loads its model again: to start its run again, or to take an edit.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "run/session.h"

namespace skein::run {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

// Those that the run was loaded with, then the params that have been set since, and then `changes`.
Settings settings_after(const Settings& as_loaded, const protocol::Frame& now, const Settings& changes) {
  std::map<std::string, std::string> settings;
  for (const auto& [name, value] : as_loaded) settings[name] = value;
  for (size_t index = 0; index < now.params.size(); ++index) {
    const protocol::ParamInfo& param = now.schema->params[index];
    if (now.params[index] != param.initial) settings[param.name] = protocol::as_typed(now.params[index]);
  }
  for (const auto& [name, value] : changes) settings[name] = value;
  return {settings.begin(), settings.end()};
}

// Leaves out the settings of params that the model no longer has. Which it has may depend on the others, so only
// loading can tell.
std::unique_ptr<engine::Simulation> load_edited(engine::Options options) {
  while (true) {
    try {
      return std::make_unique<engine::Simulation>(options);
    } catch (const Fault& fault) {
      const auto is_missed = [&](const auto& setting) {
        return fault.cause.starts_with(fmt::format("the model has no param '{}'", setting.first));
      };
      if (std::erase_if(options.settings, is_missed) == 0) throw;
    }
  }
}

}  // namespace

// A world of very many cells would pay for their copy, though it may never be reset. Its first reset loads it again.
void Session::prepare_for_resets() {
  constexpr size_t kMostCells = size_t{1} << 20U;
  const auto is_large = [](const protocol::KindFrame& kind) { return kind.count > kMostCells; };
  if (std::ranges::none_of(simulation_->frame()->kinds, is_large)) simulation_->keep_loaded_state();
}

void Session::reset(const engine::Branch& changes) {
  const Lock lock = enter_to_read();
  if (tape_) throw Fault("a recording holds one run, so a run that is being recorded cannot be reset", {tape_->file()});
  engine::Options options = simulation_->options_as_loaded();
  options.seed = changes.seed.value_or(simulation_->seed());
  options.settings = settings_after(options.settings, *simulation_->frame(), changes.settings);
  if (!simulation_->restart(options.seed, options.settings)) {
    simulation_ = std::make_unique<engine::Simulation>(tied_here(std::move(options)));
    simulation_->keep_loaded_state();
  }

  failure_ = nullptr;
  inbox_.start_over(0, {});
  history_.emplace(simulation_->schema(), history_->keeps());
  run_model([this] {
    is_as_set_up_ = true;
    simulation_->setup();
  });
  history_->add(*simulation_->frame());
  tell_watcher();
}

void Session::reload(const std::optional<std::string>& model) {
  namespace fs = std::filesystem;
  const Lock lock = enter();
  if (tape_)
    throw Fault("a recording holds one model, so a run that is being recorded cannot be reloaded", {tape_->file()});
  if (!model && source_.empty()) throw Fault("this run came from a save, so name the model's file to reload it from");

  engine::Options options = simulation_->options_as_loaded();
  options.files.clear();
  options.settings = settings_after(options.settings, *simulation_->frame(), {});
  // The name that errors have shown so far will do, unless the working folder has changed.
  const bool is_where_it_was = fs::absolute(options.model) == source_;
  options.model = model.value_or(is_where_it_was ? options.model : source_);
  const std::string path = options.model;
  std::unique_ptr<engine::Simulation> edited = load_edited(tied_here(std::move(options)));
  edited->take_over(*simulation_);

  history_ = history_->carried_over_to(edited->schema());
  source_ = fs::absolute(path);
  simulation_ = std::move(edited);
  is_as_set_up_ = false;
  tell_watcher();
}

}  // namespace skein::run
