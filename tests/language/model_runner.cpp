// Runs models for runs.py, many to a process: a line of JSON in, a line of JSON out.
#include <cstdlib>
#include <deque>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/fault.h"
#include "codegen/jit.h"
#include "engine/simulation.h"

namespace {

using nlohmann::json;
using skein::engine::GpuUse;
using skein::engine::Simulation;

// Takes a run through its snapshots after each tick, in one of the ways that runs.py names.
class Detour {
 public:
  Detour(std::string way, int64_t saved_at) : way_(std::move(way)), saved_at_(saved_at) {}

  void take(std::unique_ptr<Simulation>& simulation) {
    if (way_ == "rollback") roll_back(*simulation);
    const bool is_due = simulation->tick() < kEveryTickUntil || simulation->tick() % kThenEvery == 0;
    const bool copies = is_due && way_ == "copy";
    const bool saves = (is_due && way_ == "save") || simulation->tick() == saved_at_;
    if (!copies && !saves) return;

    const auto frame = simulation->frame({.all_fields = true, .checkpoint = true});
    if (frame->not_saved) throw skein::Fault(*frame->not_saved);
    auto other = std::make_unique<Simulation>(simulation->options_as_loaded(), Simulation::Before::restore);
    if (copies) other->restore(*simulation->snapshot());
    if (!copies) other->restore(*frame, frame->checkpoint->bytes());
    simulation = std::move(other);
  }

 private:
  static constexpr int64_t kEveryTickUntil = 5;  // Loading the model again takes far longer than a tick.
  static constexpr int64_t kThenEvery = 5;

  // It goes back a few ticks and runs them again, and every other time then jumps to where it had been.
  void roll_back(Simulation& simulation) {
    constexpr size_t kMostTicks = 3;
    const int64_t tick = simulation.tick();
    past_.push_back(simulation.snapshot());
    if (past_.size() > kMostTicks + 1) past_.pop_front();
    simulation.restore(*past_[size_t(tick) % past_.size()]);
    while (simulation.tick() < tick) simulation.step();
    if (tick % 2 == 1) simulation.restore(*past_.back());
  }

  const std::string way_;
  const int64_t saved_at_;
  std::deque<std::shared_ptr<const skein::engine::Snapshot>> past_;
};

void note_tick(Simulation& simulation, bool with_hash, bool with_state, json& result) {
  const auto frame = simulation.frame();
  json metrics = json::object();
  json compiled = json::object();
  for (size_t i = 0; i < frame->metrics.size(); ++i) {
    const std::optional<double> value = frame->metrics[i];
    metrics[frame->schema->metrics[i]] = value ? json(skein::number_text(*value)) : json();
  }
  for (size_t i = 0; i < frame->modules.size(); ++i) {
    compiled[frame->schema->modules[i]] = frame->modules[i].compiled;
    result["gpu"][frame->schema->modules[i]] = frame->modules[i].gpu;
  }
  result["ticks"].push_back({{"hash", with_hash ? json(simulation.hash()) : json()}, {"metrics", metrics}});
  if (with_state) result["ticks"].back()["state"] = simulation.state_hash();
  result["compiled"] = compiled;
  for (const auto& mind : frame->minds) result["minds"][frame->schema->kinds[mind.kind].name] = mind.compiled;
}

json run(const json& request) {
  json result{{"ticks", json::array()}, {"warnings", json::array()}, {"compiled", json::object()}, {"fault", nullptr}};
  skein::engine::Options options{.model = "model.lua",
                                 .seed = request.at("seed"),
                                 .threads = request.at("threads"),
                                 .compile = request.at("compile"),
                                 .gpu = request.at("gpu") ? GpuUse::run : GpuUse::none,
                                 .trace_lua = request.at("trace"),
                                 .lanes = request.at("lanes"),
                                 .timeout_seconds = request.at("timeout"),
                                 .files = request.at("files"),
                                 .warn = [&](const std::string& text) { result["warnings"].push_back(text); }};
  for (const auto& setting : request.at("settings").items())
    options.settings.emplace_back(setting.key(), setting.value());
  setenv("SKEIN_SPLIT", request.at("split") ? "always" : "", 1);
  setenv("SKEIN_TRACES", request.at("eager") ? "eager" : "", 1);
  skein::codegen::set_effort(request.at("optimise") ? skein::codegen::Effort::full : skein::codegen::Effort::least);
  try {
    auto simulation = std::make_unique<Simulation>(std::move(options));
    Detour detour(request.at("detour"), request.at("saved_at"));
    simulation->setup();
    while (true) {
      detour.take(simulation);
      const bool is_last = simulation->tick() >= request.at("ticks") || simulation->stopped();
      note_tick(*simulation, is_last || request.at("hashes"), request.at("states"), result);
      if (is_last) break;
      simulation->step();
    }
  } catch (const skein::Fault& fault) {
    result["fault"] = {{"file", fault.place.file}, {"line", fault.place.line}, {"cause", fault.cause},
                       {"rule", fault.rule},       {"tick", fault.tick},       {"agent", fault.agent}};
    result["traceback"] = fault.traceback;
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
