#include "run/resume.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "record/recorder.h"
#include "run/request.h"
#include "run/rerun.h"

namespace skein::run {
namespace {

using Clock = std::chrono::steady_clock;

// Goes to the last stored frame at or before `tick`, if that can be done exactly.
WayBack skip_ahead(engine::Simulation& /*simulation*/, const record::Recording& recording, int64_t tick) {
  WayBack way{.tick = tick};
  way.obstacle = fmt::format("release {} made the recording", recording.origin().release);
  return way;
}

protocol::RunStats record_more(const ResumeRequest& request, const record::Origin& origin,
                               engine::Simulation& simulation, Remote& remote) {
  record::Recorder recorder(request.recording, origin.frame_every, simulation.tick(), simulation.files());
  engine::Runner runner(simulation, {.ticks = request.ticks,
                                     .set_up = false,
                                     .script = origin.script,
                                     .on_failed_command = warn_of_failed_commands(request.model.warn)});
  runner.attach(recorder);
  remote.drive(simulation, runner, request.ticks);
  return runner.stats();
}

}  // namespace

Summary resume(const ResumeRequest& request, Remote& remote) {
  std::optional<record::Recording> recording(std::in_place, request.recording);
  const record::Origin origin = recording->origin();
  const int64_t last_tick = recording->last_tick();
  Rerun rerun(*recording, request.model, remote);
  engine::Simulation& simulation = rerun.simulation();

  const Clock::time_point begun = Clock::now();
  const double compile_ms_before = simulation.compile_ms();
  // Setup always runs, since it may leave Lua values that the modules read.
  rerun.advance_to(0, Rerun::Then::go_on);
  const WayBack way = skip_ahead(simulation, *recording, std::min(request.ticks, last_tick));
  if (request.on_way_back) request.on_way_back(way);
  const bool wants_more = request.ticks > last_tick;
  protocol::RunStats stats = rerun.advance_to(way.tick, wants_more ? Rerun::Then::go_on : Rerun::Then::finish);
  const std::chrono::duration<double, std::milli> spent = Clock::now() - begun;
  const double replay_ms = spent.count() - (simulation.compile_ms() - compile_ms_before);
  recording.reset();  // The recorder needs the file to itself.

  double total_ms = replay_ms;
  if (wants_more && !simulation.stopped()) {
    stats = record_more(request, origin, simulation, remote);
    total_ms += stats.run_ms;
  } else if (wants_more && request.model.warn) {
    request.model.warn(
        fmt::format("warning: the model stopped itself at tick {}, so there is nothing to add", last_tick));
  }

  Summary summary = summarise(simulation, origin.seed, stats);
  summary.replay_ms = replay_ms;
  summary.total_ms = total_ms;
  return summary;
}

}  // namespace skein::run
