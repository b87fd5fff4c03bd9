#include <fmt/core.h>

#include <memory>

#include "cli/outputs.h"
#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace skein::cli {
namespace {

void warn_of_unused_commands(const std::vector<protocol::Command>& script, int64_t last_tick) {
  for (const protocol::Command& command : script) {
    if (command.tick.value_or(1) <= last_tick) continue;
    print_warning(fmt::format("{}:{}: warning: the run ended at tick {}, before this command's turn",
                              command.place.file, command.place.line, last_tick));
    return;
  }
}

int run(const RunOptions& options) {
  const engine::RunPlan plan = make_plan(options);
  engine::Simulation simulation(options.model);
  Terminal terminal;
  const Outputs outputs = open_outputs(options, plan, simulation);
  engine::Runner runner(simulation, plan);
  for (const auto& output : outputs) runner.attach(*output);
  terminal.run(simulation, runner, plan.ticks);
  warn_of_unused_commands(plan.script, simulation.tick());
  std::FILE* const stream = !options.json && outputs_use_stdout(options) ? stderr : stdout;
  fmt::print(stream, "{}", summary(simulation, options.model.seed, runner.stats(), options.json));
  return 0;
}

}  // namespace

Subcommand run_subcommand() {
  const auto options = std::make_shared<RunOptions>();
  Subcommand subcommand{"run", "Run a model without a picture, and write what it measures"};
  add_run_options(subcommand, *options);
  subcommand.run = [options] { return run(*options); };
  return subcommand;
}

}  // namespace skein::cli
