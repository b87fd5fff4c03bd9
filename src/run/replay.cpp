#include "run/replay.h"

#include "run/rerun.h"

namespace skein::run {

Replayed replay(const std::string& file, const engine::Options& options, Remote& remote) {
  const record::Recording recording(file);
  const record::Origin& origin = recording.origin();
  const auto checkpoint = origin.starts_from_checkpoint ? std::optional(recording.first_tick()) : std::nullopt;
  Rerun rerun(recording, checkpoint, recording.last_tick(), options);
  const protocol::RunStats stats = rerun.go(Rerun::Then::finish, remote);

  Replayed replayed{.summary = summarise(rerun.simulation(), stats)};
  replayed.summary.first_tick = recording.first_tick();
  if (origin.release != SKEIN_VERSION) replayed.other_release = origin.release;
  return replayed;
}

}  // namespace skein::run
