#include "run/replay.h"

#include <fmt/core.h>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace skein::cli {
namespace {

struct ReplayOptions {
  std::string recording;
  engine::Options model;
  bool json = false;
};

int replay(const ReplayOptions& options) {
  Terminal terminal(Terminal::Bar::shown);
  const run::Replayed replayed = run::replay(options.recording, options.model, terminal.remote());
  terminal.hide_bar();

  fmt::print("Every hash matches, from tick {} to {}", replayed.summary.first_tick, replayed.summary.last->tick);
  if (replayed.other_release) fmt::print(", though release {} made the recording", *replayed.other_release);
  fmt::print(".\n{}", summary_text(replayed.summary, options.json));
  if (!options.json) fmt::print("To watch it: skein view {}\n", options.recording);
  return 0;
}

}  // namespace

Subcommand replay_subcommand() {
  const auto options = std::make_shared<ReplayOptions>();
  Subcommand subcommand{"replay", "Run a recording again, and check every tick's hash (`view` shows one)"};
  subcommand.add({recording_argument(options->recording)});
  add_engine_options(subcommand, options->model);
  subcommand.add({json_option(options->json)});
  subcommand.run = [options] { return replay(*options); };
  return subcommand;
}

}  // namespace skein::cli
