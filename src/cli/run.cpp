#include "run/run.h"

#include <fmt/core.h>

#include <memory>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "run/trace.h"

namespace skein::cli {
namespace {

int run_model(RunOptions& options) {
  check_start(options.request);
  const std::string& model = options.request.model.model;
  if (record::is_recording(model)) {
    throw UsageError(fmt::format("{0} is a save or a recording; did you mean 'skein run --from {0}'?", model));
  }
  Terminal terminal(Terminal::Bar::shown);
  run::read_commands(options.request);
  run::Summary summary;
  run::with_trace(options.request, [&](const run::Request& request) {
    run::Run job(request);
    job.prepare_outputs();
    summary = job.go(terminal.remote());
    terminal.hide_bar();
    job.warn_of_unused_commands();
  });
  fmt::print(options.summary_stream(), "{}", summary_text(summary, options.json));
  return 0;
}

}  // namespace

Subcommand run_subcommand() {
  const auto options = std::make_shared<RunOptions>();
  Subcommand subcommand{"run", "Run a model without a picture, and write what it measures"};
  add_run_options(subcommand, *options);
  subcommand.add({{"--check-rollback", "N", "After each tick, go back N ticks, run them again and compare",
                   [&depth = options->request.check_rollback](const std::string& text) {
                     depth = static_cast<int64_t>(whole_number(text, 1));
                   }}});
  subcommand.run = [options] { return run_model(*options); };
  return subcommand;
}

}  // namespace skein::cli
