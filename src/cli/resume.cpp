#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "cli/rerun.h"
#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "record/recorder.h"

namespace skein::cli {
namespace {

struct ResumeOptions {
  RerunOptions rerun;
  int64_t ticks = 0;
};

// Setup always runs, since it may leave Lua values that the modules read.
protocol::RunStats catch_up(Rerun& rerun, const record::Recording& recording, int64_t tick) {
  rerun.advance_to(0);
  const std::string& release = recording.origin().release;
  const std::shared_ptr<const protocol::Frame> checkpoint = recording.frame(tick);
  const std::string obstacle = release == SKEIN_VERSION
                                   ? rerun.simulation().restore(*checkpoint, recording.changed_params(checkpoint->tick))
                                   : fmt::format("release {} made the recording", release);
  if (obstacle.empty()) {
    const int64_t rest = tick - checkpoint->tick;
    fmt::print("Restored the checkpoint at tick {}{}.\n", checkpoint->tick,
               rest > 0 ? fmt::format("; replaying from there to tick {}", tick) : "");
  } else {
    fmt::print("Replaying from the start to tick {}, because {}.\n", tick, obstacle);
  }
  (void)std::fflush(stdout);
  return rerun.advance_to(tick);
}

int resume(const ResumeOptions& options) {
  std::optional<record::Recording> recording(std::in_place, options.rerun.recording);
  const record::Origin origin = recording->origin();
  const int64_t last_tick = recording->last_tick();
  Terminal terminal;
  Rerun rerun(*recording, options.rerun, terminal);
  protocol::RunStats stats = catch_up(rerun, *recording, std::min(options.ticks, last_tick));
  engine::Simulation& simulation = rerun.simulation();
  if (options.ticks > last_tick && simulation.stopped()) {
    print_warning(fmt::format("warning: the model stopped itself at tick {}, so there is nothing to add", last_tick));
  } else if (options.ticks > last_tick) {
    recording.reset();
    record::Recorder recorder(options.rerun.recording, origin.frame_every, last_tick, simulation.files());
    engine::Runner runner(simulation,
                          make_plan({.plan = {.ticks = options.ticks, .set_up = false, .script = origin.script}}));
    runner.attach(recorder);
    terminal.run(simulation, runner, options.ticks);
    stats = runner.stats();
  }
  fmt::print("{}", summary(simulation, origin.seed, stats, options.rerun.json));
  return 0;
}

}  // namespace

Subcommand resume_subcommand() {
  const auto options = std::make_shared<ResumeOptions>();
  Subcommand subcommand{"resume", "Go on with a recorded run, and add to its recording"};
  subcommand.options.push_back(
      {.names = "--ticks",
       .value = "N",
       .help = "The tick to stop at",
       .take = [options](const std::string& text) { options->ticks = static_cast<int64_t>(whole_number(text)); },
       .required = true});
  add_rerun_options(subcommand, options->rerun);
  subcommand.run = [options] { return resume(*options); };
  return subcommand;
}

}  // namespace skein::cli
