#include "sweep/sweep.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <memory>
#include <tuple>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace skein::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Text = const std::string&;

struct SweepOptions {
  sweep::Plan plan{.release = SKEIN_VERSION};
  std::string output;
};

// Every finished run is in the journal already, so there is nothing to wait for.
void leave_at_once(int signal) {
  constexpr std::string_view kNote = "\nStopped. Give the same command again to do the runs that are missing.\n";
  std::ignore = write(STDERR_FILENO, kNote.data(), kNote.size());
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_ && on_terminal_) (void)std::fputs("\r\x1b[K", stderr);
  }

  void show(const sweep::Progress& progress) {
    if (!std::exchange(begun_, true)) begin(progress);
    // A log, as of a batch job, gets a line now and then.
    if (Clock::now() - shown_at_ < std::chrono::milliseconds(on_terminal_ ? 200 : 10'000)) return;
    shown_at_ = Clock::now();
    const double rate = static_cast<double>(progress.done - progress.kept) / (elapsed_ms() / 1000);
    std::string line =
        progress_text(static_cast<int64_t>(progress.done), static_cast<int64_t>(progress.total), rate, "runs");
    if (progress.failed > 0) line += fmt::format("  {} failed", progress.failed);
    (void)std::fputs((on_terminal_ ? fmt::format("\r{}\x1b[K", line) : line + "\n").c_str(), stderr);
    drawn_ = true;
  }

  [[nodiscard]] double elapsed_ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - begun_at_).count();
  }

 private:
  void begin(const sweep::Progress& progress) {
    begun_at_ = shown_at_ = Clock::now();
    for (const int signal : {SIGINT, SIGTERM}) (void)std::signal(signal, leave_at_once);
    if (progress.kept > 0)
      print_warning(fmt::format("Going on: {} of {} runs were done earlier.", progress.kept, progress.total));
  }

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool begun_ = false;
  bool drawn_ = false;
  Clock::time_point begun_at_, shown_at_;
};

void check_plan(const sweep::Plan& plan) try {
  for (const sweep::Axis& axis : plan.axes) {
    const auto is_set = [&](const auto& setting) { return setting.first == axis.param; };
    if (std::ranges::count(plan.axes, axis.param, &sweep::Axis::param) > 1)
      throw UsageError(fmt::format("'{}' is varied twice", axis.param));
    if (std::ranges::any_of(plan.model.settings, is_set))
      throw UsageError(fmt::format("'{}' is both set and varied", axis.param));
  }
  std::ignore = plan.runs();
} catch (const std::invalid_argument& error) {
  throw UsageError(error.what());
}

sweep::Axis axis_of(Text text) try {
  const auto [param, values] = assignment(text, "KEY=A,B,C or KEY=FROM:TO:STEP");
  return {param, sweep::axis_values(values)};
} catch (const std::invalid_argument& error) {
  throw UsageError(error.what());
}

int run(const SweepOptions& options) {
  check_plan(options.plan);
  auto bar = std::make_unique<ProgressBar>();
  const auto outcome =
      sweep::run_sweep(options.plan, options.output, [&](const sweep::Progress& now) { bar->show(now); });
  if (!outcome) return 0;
  const double ms = bar->elapsed_ms();
  bar.reset();
  const sweep::Progress& progress = outcome->progress;
  const size_t runs = progress.done - progress.kept;
  fmt::print(options.output == "-" ? stderr : stdout, "{} run{} in {} ({} of setup and ticks)\n", runs,
             runs == 1 ? "" : "s", duration_text(ms), duration_text(progress.run_ms));
  if (progress.failed == 0) return 0;
  throw Fault(fmt::format("{} of {} runs failed; see the column 'error'\nThe first: {}", progress.failed,
                          progress.total, outcome->first_error),
              {options.output});
}

}  // namespace

Subcommand sweep_subcommand() {
  const auto options = std::make_shared<SweepOptions>();
  sweep::Plan& plan = options->plan;
  Subcommand subcommand{"sweep", "Run every combination of params and seeds, on all cores or under mpirun"};
  subcommand.options = {
      {.names = "--vary",
       .value = "KEY=VALUES",
       .help = "A param's values: A,B,C or FROM:TO:STEP, which includes TO",
       .take = [&](Text text) { plan.axes.push_back(axis_of(text)); },
       .repeats = true},
      {"--seeds", "N", "Run seeds 1 to N of each combination (default: 1)",
       [&](Text text) { plan.seeds = whole_number(text, 1, sweep::kMostRuns); }},
      {.names = "--ticks",
       .value = "N",
       .help = "The tick to stop each run at",
       .take = [&](Text text) { plan.ticks = static_cast<int64_t>(whole_number(text)); },
       .required = true},
      {.names = "-o,--output",
       .value = "FILE.csv",
       .help = "Write a row for each run here",
       .take = [options](Text text) { options->output = text; },
       .required = true},
      {"--every-tick", "", "Write a row for every tick of each run", [&](Text) { plan.every_tick = true; }},
  };
  add_model_options(subcommand, plan.model);
  subcommand.run = [options] { return run(*options); };
  return subcommand;
}

}  // namespace skein::cli
