#include "sweep/start.h"

#include <fmt/core.h>

#include "run/load.h"
#include "sweep/plan.h"
#include "sweep/result.h"

namespace skein::sweep {
namespace {

uint64_t key_of(const run::Loaded& loaded) {
  std::string text = fmt::format("{}", loaded.simulation->state_hash());
  for (const auto& [name, bytes] : loaded.simulation->files()) text += fmt::format(" {} {}", name, checksum(bytes));
  for (const protocol::Command& command : loaded.waiting)
    text += fmt::format(" {} {}", command.tick.value_or(0), command.json);
  return checksum(text);
}

}  // namespace

std::shared_ptr<const Start> load_start(const Plan& plan) {
  if (plan.from.empty()) return nullptr;
  engine::Options how = plan.model;
  how.warn = [](const std::string&) {};  // The runs will give them.
  const run::Loaded loaded = run::load(plan.from, plan.from_tick, how);
  engine::Simulation& simulation = *loaded.simulation;
  if (simulation.tick() > plan.ticks) {
    throw Fault(fmt::format("this run is at tick {}, so it cannot stop at tick {}\n"
                            "Ticks count from the start of the run, not from the save.",
                            simulation.tick(), plan.ticks),
                {plan.from});
  }

  auto start = std::make_shared<const Start>(Start{.options = simulation.options_as_loaded(),
                                                   .snapshot = simulation.snapshot(),
                                                   .waiting = loaded.waiting,
                                                   .schema = simulation.schema(),
                                                   .seed = simulation.seed(),
                                                   .key = key_of(loaded)});
  simulation.branch({.settings = plan.model.settings});  // A mistake here is one that every run would make.
  return start;
}

}  // namespace skein::sweep
