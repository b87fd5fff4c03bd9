#include <fmt/core.h>

#include "cli/rerun.h"
#include "cli/subcommands.h"
#include "cli/summary.h"

namespace skein::cli {
namespace {

int replay(const RerunOptions& options) {
  const record::Recording recording(options.recording);
  Terminal terminal;
  Rerun rerun(recording, options, terminal);
  const protocol::RunStats stats = rerun.advance_to(recording.last_tick());
  const std::string& release = recording.origin().release;
  fmt::print("Every hash matches, from tick 0 to {}{}.\n", recording.last_tick(),
             release == SKEIN_VERSION ? "" : fmt::format(", though release {} made the recording", release));
  fmt::print("{}", summary(rerun.simulation(), recording.origin().seed, stats, options.json));
  return 0;
}

}  // namespace

Subcommand replay_subcommand() {
  const auto options = std::make_shared<RerunOptions>();
  Subcommand subcommand{"replay", "Run a recording again, and check every tick's hash"};
  add_rerun_options(subcommand, *options);
  subcommand.run = [options] { return replay(*options); };
  return subcommand;
}

}  // namespace skein::cli
