#include "cli/rerun.h"

#include <fmt/core.h>

#include <utility>

#include "cli/run_options.h"

namespace skein::cli {

void add_rerun_options(Subcommand& subcommand, RerunOptions& options) {
  subcommand.options.push_back(
      {"RECORDING", "", "A file that --record wrote", [&](const std::string& text) { options.recording = text; }});
  add_model_options(subcommand, options.model);
  std::erase_if(subcommand.options,
                [](const Option& option) { return option.names == "MODEL" || option.names == "--set"; });
  subcommand.options.push_back(
      {"--json", "", "Print the summary as one line of JSON", [&](const std::string&) { options.json = true; }});
}

Rerun::Rerun(const record::Recording& recording, const RerunOptions& options, Terminal& terminal)
    : recording_(recording), terminal_(terminal), verifier_(recording, SKEIN_VERSION) {
  engine::Options model = options.model;
  model.model = recording.origin().model;
  model.seed = recording.origin().seed;
  model.settings = recording.origin().settings;
  model.files = recording.files();
  try {
    simulation_ = std::make_unique<engine::Simulation>(std::move(model));
  } catch (const Fault& fault) {
    verifier_.conclude(0, &fault);
  }
}

protocol::RunStats Rerun::advance_to(int64_t tick) {
  engine::Runner runner(*simulation_,
                        {.ticks = tick, .set_up = !std::exchange(set_up_, true), .script = recording_.commands()});
  runner.attach(verifier_);
  bool interrupted = false;
  try {
    interrupted = terminal_.run(*simulation_, runner, tick);
  } catch (const Fault& fault) {
    verifier_.conclude(tick, &fault);
  }
  if (interrupted && simulation_->tick() < tick)
    throw Fault(fmt::format("the replay was stopped at tick {} of {}", simulation_->tick(), tick));
  verifier_.conclude(tick, nullptr);
  return runner.stats();
}

}  // namespace skein::cli
