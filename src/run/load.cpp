#include "run/load.h"

#include <fmt/core.h>

#include "engine/commands.h"
#include "run/rerun.h"

namespace skein::run {

void check_has_tick(const record::Recording& recording, int64_t tick) {
  const int64_t first = recording.first_tick();
  const int64_t last = recording.last_tick();
  if (tick >= first && tick <= last) return;
  const std::string has =
      first == last ? fmt::format("only tick {}", first) : fmt::format("ticks {} to {}", first, last);
  throw Fault(fmt::format("this file has {}, and not tick {}", has, tick), {recording.path()});
}

Loaded load(const record::Recording& recording, std::optional<int64_t> tick, const engine::Options& how) {
  const int64_t wanted = tick.value_or(recording.last_tick());
  check_has_tick(recording, wanted);
  const std::optional<int64_t> checkpoint = checkpoint_before(recording, wanted);
  if (!checkpoint) recording.check_inputs();  // No hash covers the commands that wait.

  Rerun rerun(recording, checkpoint, wanted, how);
  Remote unreachable;
  rerun.go(Rerun::Then::go_on, unreachable);
  Loaded loaded{.simulation = rerun.release()};

  // The early ones are what a host did after the last tick, and before it closed the recording.
  for (protocol::Command& command : recording.waiting(wanted)) {
    if (!command.early) {
      loaded.waiting.push_back(std::move(command));
      continue;
    }
    const std::string error = engine::apply_command(*loaded.simulation, command);
    if (!error.empty()) throw Fault("the host's last changes cannot be made again: " + error, {recording.path()});
  }
  return loaded;
}

Loaded load(const std::string& file, std::optional<int64_t> tick, const engine::Options& how) {
  return load(record::Recording(file), tick, how);
}

}  // namespace skein::run
