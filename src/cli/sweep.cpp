#include "sweep/sweep.h"

#include <fmt/core.h>

#include <chrono>
#include <memory>
#include <tuple>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "platform/signals.h"
#include "platform/terminal.h"

namespace skein::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Text = const std::string&;

struct SweepOptions {
  sweep::Plan plan{.release = SKEIN_VERSION};
  std::string output;
};

constexpr std::string_view kStopNote = "\nStopped. Give the same command again to do the runs that are missing.\n";
constexpr const char* kClearLine = "\r\x1b[K";
constexpr std::chrono::milliseconds kRedrawEvery{200};
constexpr std::chrono::milliseconds kLogEvery{10'000};

// A terminal gets one line that is drawn over. A log, as of a batch job, gets a new line now and then.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(const sweep::Progress& progress) {
    if (!begun_) begin(progress);
    if (Clock::now() - shown_at_ < (on_terminal_ ? kRedrawEvery : kLogEvery)) return;
    shown_at_ = Clock::now();

    const std::chrono::duration<double> elapsed = shown_at_ - begun_at_;
    const double rate = static_cast<double>(progress.done - progress.kept) / elapsed.count();
    std::string line =
        progress_text(static_cast<int64_t>(progress.done), static_cast<int64_t>(progress.total), rate, "runs");
    if (progress.failed > 0) line += fmt::format("  {} failed", progress.failed);
    line = on_terminal_ ? kClearLine + line : line + "\n";
    std::ignore = std::fputs(line.c_str(), stderr);
    drawn_ = true;
  }

  void clear() {
    if (drawn_ && on_terminal_) std::ignore = std::fputs(kClearLine, stderr);
    drawn_ = false;
  }

  [[nodiscard]] double elapsed_ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - begun_at_).count();
  }

 private:
  void begin(const sweep::Progress& progress) {
    begun_ = true;
    begun_at_ = Clock::now();
    shown_at_ = begun_at_;
    // Every finished run is in the journal already, so there is nothing to wait for.
    platform::leave_on_stop_signal(kStopNote);
    if (progress.kept > 0) {
      print_warning(fmt::format("Going on: {} of {} runs were done earlier.", progress.kept, progress.total));
    }
  }

  bool on_terminal_ = platform::stderr_is_terminal();
  bool begun_ = false;
  bool drawn_ = false;
  Clock::time_point begun_at_;
  Clock::time_point shown_at_;
};

sweep::Axis axis_of(Text text) {
  const auto [param, values] = assignment(text, "KEY=A,B,C or KEY=FROM:TO:STEP");
  return {.param = param, .text = values};
}

int sweep_and_report(const SweepOptions& options) {
  ProgressBar bar;
  const auto show = [&](const sweep::Progress& now) { bar.show(now); };
  const std::optional<sweep::Outcome> outcome = sweep::run_sweep(options.plan, options.output, show);
  if (!outcome) return 0;
  bar.clear();

  const sweep::Progress& progress = outcome->progress;
  const size_t runs = progress.done - progress.kept;
  std::FILE* const stream = options.output == "-" ? stderr : stdout;
  fmt::print(stream, "{} run{} in {} ({} of setup and ticks)\n", runs, runs == 1 ? "" : "s",
             duration_text(bar.elapsed_ms()), duration_text(progress.run_ms));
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
      {"--no-mpi", "", "Do the whole sweep in this process, even under mpirun or srun",
       [&](Text) { plan.use_mpi = false; }},
  };
  add_model_options(subcommand, plan.model);
  subcommand.run = [options] { return sweep_and_report(*options); };
  return subcommand;
}

}  // namespace skein::cli
