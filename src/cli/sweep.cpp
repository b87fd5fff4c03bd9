#include "sweep/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>
#include <ranges>
#include <tuple>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "data/csv_number.h"
#include "platform/signals.h"
#include "platform/terminal.h"
#include "run/geojson_dump.h"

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

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator))
    parts.emplace_back(csv::trimmed({part.begin(), part.end()}));
  if (parts.empty()) parts.emplace_back();
  return parts;
}

// "A:B" and "A:B:STEP" include B, and "A" is only itself.
void add_seeds(Text item, std::vector<uint64_t>& seeds) {
  std::vector<uint64_t> parts;
  for (const std::string& part : split(item, ':')) parts.push_back(whole_number(part, 0, UINT64_MAX));
  const uint64_t first = parts[0];
  const uint64_t last = parts.size() > 1 ? parts[1] : first;
  const uint64_t step = parts.size() > 2 ? parts[2] : 1;
  if (parts.size() > 3 || step == 0 || last < first)
    throw UsageError(fmt::format("'{}' is not FROM:TO or FROM:TO:STEP, counting upwards", item));

  const uint64_t steps = (last - first) / step;
  if (steps >= sweep::kMostRuns - seeds.size())
    throw UsageError(fmt::format("that is over the limit of {} runs", sweep::kMostRuns));
  for (uint64_t taken = 0; taken <= steps; ++taken) seeds.push_back(first + taken * step);
}

// A number alone is a count.
std::vector<uint64_t> seeds_of(Text text) {
  std::vector<uint64_t> seeds;
  if (text.find_first_of(",:") == std::string::npos) {
    seeds.resize(whole_number(text, 1, sweep::kMostRuns));
    std::iota(seeds.begin(), seeds.end(), 1);
    return seeds;
  }

  for (const std::string& item : split(text, ',')) add_seeds(item, seeds);
  std::vector<uint64_t> sorted = seeds;
  std::ranges::sort(sorted);
  const auto twice = std::ranges::adjacent_find(sorted);
  if (twice != sorted.end()) throw UsageError(fmt::format("{} is given twice", *twice));
  return seeds;
}

Option gathering_option(Text name, Text form, Text help, bool is_log, sweep::Plan& plan) {
  const auto take = [form, is_log, &plan](Text text) {
    const auto [table, file] = assignment(text, form);
    if (run::is_geojson(file)) throw UsageError("a sweep gathers its runs as CSV, and cannot write GeoJSON");
    plan.gatherings.push_back({{table, file_name(file)}, is_log});
  };
  return {.names = name, .value = form, .help = help, .take = take, .repeats = true};
}

bool uses_standard_output(const SweepOptions& options) {
  const auto is_standard = [](const sweep::Gathering& gathering) { return gathering.output.file == "-"; };
  return options.output == "-" || std::ranges::any_of(options.plan.gatherings, is_standard);
}

int sweep_and_report(const SweepOptions& options) {
  check_start({.model = options.plan.model, .from = {options.plan.from, options.plan.from_tick}});
  ProgressBar bar;
  const auto show = [&](const sweep::Progress& now) { bar.show(now); };
  const std::optional<sweep::Outcome> outcome = sweep::run_sweep(options.plan, options.output, show);
  if (!outcome) return 0;
  bar.clear();

  const sweep::Progress& progress = outcome->progress;
  const size_t runs = progress.done - progress.kept;
  std::FILE* const stream = uses_standard_output(options) ? stderr : stdout;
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
      {"--design", "FILE.csv", "Run each row of this table, which has a column for each param that it sets",
       [&](Text text) { plan.design_file = file_name(text); }},
      {"--seeds", "SEEDS", "The seeds of each combination: N for 1 to N, FROM:TO, or A,B,C (default: 1)",
       [&](Text text) { plan.seeds = seeds_of(text); }},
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
      gathering_option("--log", "NAME=FILE.csv", "Write a log's rows from every run", true, plan),
      gathering_option("--dump", "KIND=FILE.csv", "Write a kind's agents as they are at the end of every run", false,
                       plan),
      {"--no-mpi", "", "Do the whole sweep in this process, even under mpirun or srun",
       [&](Text) { plan.use_mpi = false; }},
  };
  add_model_options(subcommand, plan.model);
  std::ranges::find(subcommand.options, "MODEL", &Option::names)->optional = true;
  subcommand.add({
      {"--from", "FILE", "Branch every run from a save or a recording, in place of MODEL",
       [&](Text text) { plan.from = file_name(text); }},
      {"--at", "TICK", "The tick of --from to branch from (default: its last)",
       [&](Text text) { plan.from_tick = static_cast<int64_t>(whole_number(text)); }},
  });
  subcommand.run = [options] { return sweep_and_report(*options); };
  return subcommand;
}

}  // namespace skein::cli
