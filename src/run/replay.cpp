#include "run/replay.h"

#include "run/rerun.h"

namespace skein::run {

Replayed replay(const std::string& file, const engine::Options& options, Remote& remote) {
  const record::Recording recording(file);
  const record::Origin& origin = recording.origin();
  Rerun rerun(recording, options, remote);
  const protocol::RunStats stats = rerun.advance_to(recording.last_tick(), Rerun::Then::finish);

  Replayed replayed{.summary = summarise(rerun.simulation(), origin.seed, stats)};
  if (origin.release != SKEIN_VERSION) replayed.other_release = origin.release;
  return replayed;
}

}  // namespace skein::run
