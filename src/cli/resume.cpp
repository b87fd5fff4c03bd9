#include "run/resume.h"

#include <fmt/core.h>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace skein::cli {
namespace {

struct ResumeOptions {
  run::ResumeRequest request;
  bool json = false;
};

void print_way_back(const run::WayBack& way) {
  if (!way.checkpoint) {
    fmt::print("Replaying from the start to tick {}, because {}.\n", way.tick, way.obstacle);
  } else if (*way.checkpoint < way.tick) {
    fmt::print("Restored the checkpoint at tick {}; replaying from there to tick {}.\n", *way.checkpoint, way.tick);
  } else {
    fmt::print("Restored the checkpoint at tick {}.\n", way.tick);
  }
  (void)std::fflush(stdout);
}

int resume(const ResumeOptions& options) {
  Terminal terminal(Terminal::Bar::shown);
  const run::Summary summary = run::resume(options.request, terminal.remote());
  terminal.hide_bar();

  fmt::print("{}", summary_text(summary, options.json));
  return 0;
}

}  // namespace

Subcommand resume_subcommand() {
  const auto options = std::make_shared<ResumeOptions>();
  run::ResumeRequest& request = options->request;
  request.on_way_back = print_way_back;

  Subcommand subcommand{"resume", "Go on with a recorded run, and add to its recording"};
  subcommand.add({
      {.names = "--ticks",
       .value = "N",
       .help = "The tick to stop at",
       .take = [&](const std::string& text) { request.ticks = static_cast<int64_t>(whole_number(text)); },
       .required = true},
      recording_argument(request.recording),
  });
  add_engine_options(subcommand, request.model);
  subcommand.add({json_option(options->json)});
  subcommand.run = [options] { return resume(*options); };
  return subcommand;
}

}  // namespace skein::cli
