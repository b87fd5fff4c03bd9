// Runs models for runs.py, many to a process: a line of JSON in, a line of JSON out.
#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/fault.h"
#include "engine/simulation.h"

namespace {

using nlohmann::json;
using skein::engine::Simulation;

void note_tick(Simulation& simulation, json& result) {
  const auto frame = simulation.frame();
  json metrics = json::object();
  json compiled = json::object();
  for (size_t i = 0; i < frame->metrics.size(); ++i) {
    const std::optional<double> value = frame->metrics[i];
    metrics[frame->schema->metrics[i]] = value ? json(skein::number_text(*value)) : json();
  }
  for (size_t i = 0; i < frame->modules.size(); ++i) compiled[frame->schema->modules[i]] = frame->modules[i].compiled;
  result["ticks"].push_back({{"hash", simulation.hash()}, {"metrics", metrics}});
  result["compiled"] = compiled;
}

json run(const json& request) {
  json result{{"ticks", json::array()}, {"warnings", json::array()}, {"compiled", json::object()}, {"fault", nullptr}};
  skein::engine::Options options{.model = "model.lua",
                                 .seed = request.at("seed"),
                                 .threads = request.at("threads"),
                                 .compile = request.at("compile"),
                                 .trace_lua = request.at("trace"),
                                 .lanes = request.at("lanes"),
                                 .timeout_seconds = request.at("timeout"),
                                 .files = request.at("files"),
                                 .warn = [&](const std::string& text) { result["warnings"].push_back(text); }};
  for (const auto& setting : request.at("settings").items())
    options.settings.emplace_back(setting.key(), setting.value());
  setenv("SKEIN_SPLIT", request.at("split") ? "always" : "", 1);
  try {
    Simulation simulation(std::move(options));
    simulation.setup();
    note_tick(simulation, result);
    while (simulation.tick() < request.at("ticks") && !simulation.stopped()) {
      simulation.step();
      note_tick(simulation, result);
    }
  } catch (const skein::Fault& fault) {
    result["fault"] = {{"file", fault.place.file}, {"line", fault.place.line}, {"cause", fault.cause},
                       {"rule", fault.rule},       {"tick", fault.tick},       {"agent", fault.agent}};
  }
  return result;
}

}  // namespace

int main() try {
  for (std::string line; std::getline(std::cin, line);)
    std::cout << run(json::parse(line)).dump(-1, ' ', false, json::error_handler_t::replace) << '\n' << std::flush;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
