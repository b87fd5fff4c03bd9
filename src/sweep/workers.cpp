#include "sweep/workers.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "engine/stepper.h"
#include "platform/standard_locale.h"
#include "run/request.h"
#include "sweep/gathered.h"

namespace skein::sweep {
namespace {

// The file goes without its folder, so that a row is the same wherever the sweep was started from.
std::string one_line(const Fault& fault) {
  std::string text = std::filesystem::path(fault.place.file).filename();
  if (fault.place.line > 0) text += fmt::format(":{}", fault.place.line);
  text += (text.empty() ? "" : ": ") + fault.cause.substr(0, fault.cause.find('\n'));
  if (!fault.rule.empty()) text += ", in " + fault.rule;
  if (fault.tick >= 0) text += fmt::format(", tick {}", fault.tick);
  if (!fault.agent.empty()) text += ", agent " + fault.agent;
  return text.empty() ? "the run failed" : text;
}

void add_row(const protocol::Frame& frame, Result& result) {
  if (result.rows == 0) result.first_tick = frame.tick;
  result.values.insert(result.values.end(), frame.metrics.begin(), frame.metrics.end());
  ++result.rows;
}

void run_to_end(engine::Simulation& simulation, const Plan& plan, const run::Warn& warn, Result& result) {
  const auto begun = std::chrono::steady_clock::now();
  const double compiled_before = simulation.compile_ms();
  result.metrics = simulation.schema()->metrics;
  Gatherer gatherer(plan, *simulation.schema(), result);
  engine::Inbox inbox(plan.start ? plan.start->waiting : std::vector<protocol::Command>(), 0);
  engine::Stepper stepper(simulation, inbox, run::warn_of_failed_commands(warn));

  if (!plan.start) simulation.setup();
  while (simulation.tick() < plan.ticks && !simulation.stopped()) {
    if (plan.every_tick || gatherer.wants_every_tick()) {
      const auto frame = simulation.frame();
      if (plan.every_tick) add_row(*frame, result);
      gatherer.add_tick(*frame);
    }
    stepper.step();
  }
  simulation.finish();
  const auto last = simulation.frame(gatherer.closing_request());
  gatherer.add_tick(*last);
  gatherer.add_end(*last);
  add_row(*last, result);
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - begun;
  result.run_ms = spent.count() - (simulation.compile_ms() - compiled_before);
}

}  // namespace

Workers::Workers(const Plan& plan, RunSource& source, int threads, size_t runs)
    : plan_(plan), has_runs_to_spare_(runs > 1), busy_(static_cast<int>(std::min(static_cast<size_t>(threads), runs))) {
  const int count = busy_;
  for (int started = 0; started < count; ++started) {
    threads_.emplace_back([this, &source, threads_a_run = threads / count] { work(source, threads_a_run); });
  }
}

void Workers::work(RunSource& source, int threads) {
  {
    const StandardLocale locale;  // A host program's may have a decimal comma.
    Loaded loaded;                // Freed before this thread counts as idle.
    while (const std::optional<size_t> run = source.take()) source.give(*run, perform(*run, threads, loaded));
  }
  --busy_;
}

void Workers::warn_once(const std::string& warning) {
  const std::scoped_lock lock(mutex_);
  const bool is_new = warnings_.insert(warning).second;
  if (is_new && plan_.model.warn) plan_.model.warn(warning);
}

engine::Options Workers::options_of(size_t run, int threads) {
  engine::Options options = plan_.start ? plan_.start->options : plan_.model;
  options.threads = threads;
  options.interrupt = plan_.model.interrupt;
  options.warn = [this](const std::string& warning) { warn_once(warning); };
  if (plan_.start) return options;

  options.seed = plan_.seed_of(run);
  options.settings = plan_.changes_of(run).settings;
  const std::scoped_lock lock(mutex_);
  options.files = files_;
  options.other_files_on_disk = true;
  return options;
}

void Workers::make_ready(size_t run, int threads, Loaded& loaded) {
  const engine::Branch changes = plan_.changes_of(run);
  if (plan_.start) {
    if (!loaded) loaded.emplace(options_of(run, threads));
    loaded->restore(*plan_.start->snapshot);
    loaded->branch(changes);
    return;
  }
  if (loaded && loaded->restart(plan_.seed_of(run), changes.settings)) return;
  loaded.emplace(options_of(run, threads));
  if (has_runs_to_spare_) loaded->keep_loaded_state();
}

Result Workers::attempt(size_t run, int threads, Loaded& loaded) {
  Result result{.key = plan_.key_of(run)};
  try {
    make_ready(run, threads, loaded);
    if (!plan_.every_tick && !needs_every_metric_) loaded->spare_metrics_until(plan_.ticks);
    run_to_end(*loaded, plan_, [this](const std::string& warning) { warn_once(warning); }, result);
  } catch (const Fault& fault) {
    result.error = one_line(fault);
  } catch (const std::bad_alloc&) {
    result.error = "out of memory";
  } catch (const std::exception& error) {
    result.error = fmt::format("internal error: {}", error.what());
  }
  return result;
}

Result Workers::perform(size_t run, int threads, Loaded& loaded) {
  Result result = attempt(run, threads, loaded);
  if (loaded && loaded->spared_too_much()) {
    needs_every_metric_ = true;
    loaded.reset();
    result = attempt(run, threads, loaded);
  }

  // A save holds its own files.
  if (loaded && !plan_.start) {
    for (const auto& [path, bytes] : loaded->files()) result.files.emplace_back(path, checksum(bytes));
    const std::scoped_lock lock(mutex_);
    files_.insert(loaded->files().begin(), loaded->files().end());
  }
  if (!result.error.empty()) loaded.reset();
  return result;
}

}  // namespace skein::sweep
