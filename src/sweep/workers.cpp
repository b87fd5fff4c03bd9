#include "sweep/workers.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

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

void add_row(engine::Simulation& simulation, Result& result) {
  const auto frame = simulation.frame();
  result.values.insert(result.values.end(), frame->metrics.begin(), frame->metrics.end());
  ++result.rows;
}

void run_to_end(engine::Simulation& simulation, const Plan& plan, Result& result) {
  const auto begun = std::chrono::steady_clock::now();
  const double compiled_before = simulation.compile_ms();
  result.metrics = simulation.schema()->metrics;
  simulation.setup();
  while (simulation.tick() < plan.ticks && !simulation.stopped()) {
    if (plan.every_tick) add_row(simulation, result);
    simulation.step();
  }
  simulation.finish();
  add_row(simulation, result);
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - begun;
  result.run_ms = spent.count() - (simulation.compile_ms() - compiled_before);
}

}  // namespace

Workers::Workers(const Plan& plan, RunSource& source, int threads, size_t runs)
    : plan_(plan), busy_(static_cast<int>(std::min(static_cast<size_t>(threads), runs))) {
  const int count = busy_;
  for (int started = 0; started < count; ++started) {
    threads_.emplace_back([this, &source, threads_a_run = threads / count] { work(source, threads_a_run); });
  }
}

void Workers::work(RunSource& source, int threads) {
  {
    Loaded loaded;  // Freed before this thread counts as idle.
    while (const std::optional<size_t> run = source.take()) source.give(*run, perform(*run, threads, loaded));
  }
  --busy_;
}

engine::Options Workers::options_of(size_t run, int threads) {
  engine::Options options = plan_.options_of(run);
  options.threads = threads;
  options.warn = [this](const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    const bool is_new = warnings_.insert(warning).second;
    if (is_new && plan_.model.warn) plan_.model.warn(warning);
  };
  const std::scoped_lock lock(mutex_);
  options.files = files_;
  options.other_files_on_disk = true;
  return options;
}

void Workers::make_ready(size_t run, int threads, Loaded& loaded) {
  const size_t combination = run / plan_.seeds;
  if (loaded.simulation && loaded.combination == combination) {
    const bool restarted =
        loaded.simulation->restart(plan_.seed_of(run), loaded.simulation->options_as_loaded().settings);
    if (restarted) return;
  }
  loaded.combination = combination;
  loaded.simulation.emplace(options_of(run, threads));
  if (plan_.seeds > 1) loaded.simulation->keep_loaded_state();
}

Result Workers::attempt(size_t run, int threads, Loaded& loaded) {
  Result result{.key = plan_.key_of(run)};
  std::optional<engine::Simulation>& simulation = loaded.simulation;
  try {
    make_ready(run, threads, loaded);
    if (!plan_.every_tick && !needs_every_metric_) simulation->spare_metrics_until(plan_.ticks);
    run_to_end(*simulation, plan_, result);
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
  std::optional<engine::Simulation>& simulation = loaded.simulation;
  Result result = attempt(run, threads, loaded);
  if (simulation && simulation->spared_too_much()) {
    needs_every_metric_ = true;
    simulation.reset();
    result = attempt(run, threads, loaded);
  }

  if (simulation) {
    for (const auto& [path, bytes] : simulation->files()) result.files.emplace_back(path, checksum(bytes));
    const std::scoped_lock lock(mutex_);
    files_.insert(simulation->files().begin(), simulation->files().end());
  }
  if (!result.error.empty()) simulation.reset();
  return result;
}

}  // namespace skein::sweep
