#include "live/loader.h"

#include <fmt/core.h>

#include <filesystem>

#include "data/text_file.h"
#include "live/answers.h"
#include "run/start.h"

namespace skein::live {
namespace {

std::filesystem::path beside(const std::string& model, const std::string& name) {
  return std::filesystem::path(model).parent_path() / name;
}

}  // namespace

Loader::Loader(const run::Request& request, FileWatch& files, Brake& brake)
    : given_(request), options_(request.model), files_(files), brake_(brake) {
  options_.may_go_on_later = true;
  if (!has_files()) return;
  files_.add(options_.model);
  options_.supply_file = [&files, model = options_.model](const std::string& name) -> std::optional<std::string> {
    files.add(beside(model, name));
    return std::nullopt;
  };
}

void Loader::run(Stage& stage, const std::function<void()>& work) {
  try {
    const Brake::Stretch stretch(brake_, Brake::Work::loading, stage.interrupter);
    work();
  } catch (const Fault&) {
    if (!stage.is_spoiled()) throw;
  }
  if (stage.is_spoiled()) throw Overtaken();
}

std::shared_ptr<Stage> Loader::stage_of(engine::Options options) {
  auto stage = std::make_shared<Stage>();
  options.interrupt = stage->interrupter.get_token();
  run(*stage, [&] { stage->simulation = std::make_unique<engine::Simulation>(std::move(options)); });
  return stage;
}

std::shared_ptr<Stage> Loader::load_files(uint64_t seed, serve::Settings settings) {
  engine::Options options = options_;
  options.seed = seed;
  options.settings = std::move(settings);
  while (true) {
    try {
      return stage_of(options);
    } catch (const Fault& fault) {
      const auto is_gone = [&](const auto& setting) {
        return fault.cause.starts_with(fmt::format("the model has no param '{}'", setting.first));
      };
      if (version_ == 0 || std::erase_if(options.settings, is_gone) == 0) throw;
    }
  }
}

Production Loader::produce(std::shared_ptr<Stage> stage, int version) {
  engine::Simulation& simulation = *stage->simulation;
  auto edition = std::make_shared<Edition>(simulation.options_as_loaded(), stage, simulation.schema());
  edition->version = version;
  edition->notes = param_notes(simulation);
  return {std::move(edition), std::move(stage)};
}

Loader::Started Loader::start(const run::StartingPoint& from, uint64_t seed, serve::Settings settings) {
  if (from.file.empty()) return {produce(load_files(seed, std::move(settings)), version_), given_.plan.script};

  auto stage = std::make_shared<Stage>();
  run::Request request = given_;
  request.from = from;
  request.model = options_;
  request.model.seed = seed;
  request.model.settings = std::move(settings);
  request.model.interrupt = stage->interrupter.get_token();
  if (version_ > 0) request.model.model.clear();  // It need no longer be the model that was saved.
  run::Loaded loaded;
  run(*stage, [&] { loaded = run::start(request); });
  stage->simulation = std::move(loaded.simulation);
  for (const auto& [name, bytes] : stage->simulation->files()) {
    if (has_files()) files_.add(beside(options_.model, name));
  }
  return {produce(std::move(stage), 0), std::move(loaded.waiting)};
}

Production Loader::edit(uint64_t seed, serve::Settings settings) {
  return produce(load_files(seed, std::move(settings)), version_);
}

Production Loader::again(const std::shared_ptr<Edition>& edition) {
  std::shared_ptr<Stage> stage = edition->stage.lock();
  if (!stage || stage->is_spoiled()) {
    // It has loaded before, so there is no need to be able to cut it short.
    stage = std::make_shared<Stage>();
    engine::Options options = edition->options;
    options.interrupt = stage->interrupter.get_token();
    stage->simulation = std::make_unique<engine::Simulation>(std::move(options));
  }
  edition->stage = stage;
  return {edition, std::move(stage)};
}

Files Loader::read_again(const Files& files) const {
  Files now;
  for (const auto& [name, bytes] : files) {
    try {
      now[name] = read_file(beside(options_.model, name));
    } catch (const Fault&) {
      continue;
    }
  }
  return now;
}

}  // namespace skein::live
