#include "run/resume.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "record/recorder.h"
#include "run/load.h"
#include "run/request.h"
#include "run/rerun.h"

namespace skein::run {
namespace {

using Clock = std::chrono::steady_clock;

WayBack way_back(const record::Recording& recording, int64_t tick) {
  WayBack way{.tick = tick, .checkpoint = checkpoint_before(recording, tick)};
  if (way.checkpoint) return way;
  way.obstacle =
      recording.version() == 1 ? "a recording of format 1 has no checkpoints" : "no checkpoint comes before it";
  return way;
}

protocol::RunStats record_more(const ResumeRequest& request, int64_t frame_every,
                               std::vector<protocol::Command> waiting, engine::Simulation& simulation, Remote& remote) {
  record::Recorder recorder(request.recording, frame_every, simulation.tick(), simulation.files(), request.model.warn);
  engine::Runner runner(simulation, {.ticks = request.ticks,
                                     .set_up = false,
                                     .script = std::move(waiting),
                                     .on_failed_command = warn_of_failed_commands(request.model.warn)});
  runner.attach(recorder);
  remote.drive(simulation, runner, request.ticks);
  return runner.stats();
}

}  // namespace

Summary resume(const ResumeRequest& request, Remote& remote) {
  std::optional<record::Recording> recording(std::in_place, request.recording);
  const int64_t frame_every = recording->origin().frame_every;
  const int64_t first_tick = recording->first_tick();
  const int64_t last_tick = recording->last_tick();
  const WayBack way = way_back(*recording, std::min(request.ticks, last_tick));
  check_has_tick(*recording, way.tick);
  if (!way.checkpoint) recording->check_inputs();  // No hash covers the commands that wait.

  const Clock::time_point begun = Clock::now();
  engine::Options options = request.model;
  options.may_go_on_later = true;
  Rerun rerun(*recording, way.checkpoint, way.tick, std::move(options));
  engine::Simulation& simulation = rerun.simulation();
  if (request.on_way_back) request.on_way_back(way);
  const bool wants_more = request.ticks > last_tick;
  protocol::RunStats stats = rerun.go(wants_more ? Rerun::Then::go_on : Rerun::Then::finish, remote);
  const std::chrono::duration<double, std::milli> spent = Clock::now() - begun;
  const double replay_ms = spent.count() - simulation.compile_ms();
  std::vector<protocol::Command> waiting = recording->waiting(last_tick);
  recording.reset();  // The recorder needs the file to itself.

  double total_ms = replay_ms;
  if (wants_more && !simulation.stopped()) {
    stats = record_more(request, frame_every, std::move(waiting), simulation, remote);
    total_ms += stats.run_ms;
  } else if (wants_more && request.model.warn) {
    request.model.warn(
        fmt::format("warning: the model stopped itself at tick {}, so there is nothing to add", last_tick));
  }

  Summary summary = summarise(simulation, stats);
  summary.first_tick = first_tick;
  summary.replay_ms = replay_ms;
  summary.total_ms = total_ms;
  return summary;
}

}  // namespace skein::run
