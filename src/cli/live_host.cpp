#include "cli/live_host.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cli/summary.h"

namespace skein::cli {
namespace {

namespace fs = std::filesystem;
using serve::Phase;
using Action = serve::Control::Action;

constexpr std::chrono::seconds kPatience{2};

// Run 2 writes out-2.csv, so that a restart never loses what an earlier run wrote.
RunOptions with_files_numbered(RunOptions options, int number) {
  std::vector<std::string*> files{&options.metrics_file, &options.record_file};
  for (auto& [kind, file] : options.dumps) files.push_back(&file);
  for (auto& [log, file] : options.logs) files.push_back(&file);
  for (std::string* const file : files) {
    fs::path path(*file);
    std::error_code ignored;
    if (number == 1 || file->empty() || *file == "-" || fs::is_other(path, ignored)) continue;
    *file = path.replace_filename(fmt::format("{}-{}{}", path.stem().string(), number, path.extension().string()));
  }
  return options;
}

}  // namespace

LiveHost::LiveHost(const RunOptions& options, serve::Feed& feed) : given_(options), feed_(feed), next_(options) {
  next_.plan = make_plan(options);
  files_.add(options.model.model);
}

int LiveHost::run(const std::function<void()>& ready) {
  // Whoever asks for a summary of so many ticks is a script, and nobody would come to end it.
  const bool once = given_.json && given_.plan.ticks;
  for (bool first = true;; first = false) {
    std::unique_lock lock(mutex_);
    ending_since_.reset();
    enter(Phase::loading);
    std::unique_ptr<LiveRun> run = std::move(run_);
    const RunOptions options = with_files_numbered(next_, files_opened_ + 1);
    lock.unlock();
    run.reset();
    try {
      run = load(options);
    } catch (const Fault& fault) {
      if (first && (once || fault.place.line == 0)) throw;
      fail(fault);
    } catch (const std::exception& error) {
      if (first) throw;
      fail(Fault(error.what()));
    }
    if (first) ready();
    if (run) play(std::move(run), options);
    lock.lock();
    asked_.wait(lock, [&] { return ending_since_ || quitting_ || once; });
    if (quitting_ || !ending_since_) return phase_ == Phase::failed ? 1 : 0;
  }
}

std::unique_ptr<LiveRun> LiveHost::load(const RunOptions& options) {
  auto run = std::make_unique<LiveRun>(options, options.plan, feed_);
  for (const auto& [name, bytes] : run->simulation().files()) watch(name);
  run->open_files(options);
  ++files_opened_;
  return run;
}

void LiveHost::play(std::unique_ptr<LiveRun> run, const RunOptions& options) {
  engine::Runner& runner = run->runner();
  feed_.begin(run->simulation().schema());
  // Setup may read more files.
  std::ignore = runner.post([this](engine::Simulation& simulation) {
    for (const auto& [name, bytes] : simulation.files()) watch(name);
  });
  std::unique_lock lock(mutex_);
  run_ = std::move(run);
  runner.set_paused(next_.plan.paused);
  runner.set_rate(next_.plan.rate);
  if (ending_since_ || quitting_) runner.stop();
  enter(next_.plan.paused ? Phase::paused : Phase::running);
  lock.unlock();
  try {
    runner.run();
    std::string text;
    runner.between_ticks([&](engine::Simulation& simulation) {
      text = summary(simulation, options.model.seed, runner.stats(), options.json);
    });
    lock.lock();
    enter(Phase::ended);
    const bool restarting = ending_since_ && !quitting_;
    lock.unlock();
    std::FILE* const stream = !options.json && outputs_use_stdout(options) ? stderr : stdout;
    if (!restarting) std::ignore = std::fputs(text.c_str(), stream) + std::fflush(stream);
  } catch (const Fault& fault) {
    fail(fault);
  } catch (const std::exception& error) {
    fail(Fault(error.what()));
  }
}

void LiveHost::fail(const Fault& fault) {
  // A load that fails does not say what it had read, so watch all that it may have required.
  const fs::path folder = fs::absolute(given_.model.model).parent_path();
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".lua") watch(entry.path().filename());
  }
  if (fault.place.line > 0) files_.add(fault.place.file);
  print_warning(fault.what());
  const std::scoped_lock lock(mutex_);
  enter(Phase::failed, fault);
}

void LiveHost::watch(const std::string& file) { files_.add(fs::path(given_.model.model).parent_path() / file); }

void LiveHost::enter(Phase phase, const std::optional<Fault>& fault) {
  const bool same = std::exchange(phase_, phase) == phase;
  feed_.update([&](serve::State& state) {
    state.phase = phase;
    state.seed = next_.model.seed;
    state.rate = next_.plan.rate;
    if (!same || fault) state.fault = fault;
  });
  if (phase == Phase::loading) return;
  for (const Errand& errand : std::exchange(errands_, {})) errand(run_.get());
}

void LiveHost::end_this_run() {
  if (!ending_since_) ending_since_ = Clock::now();
  if (run_) run_->runner().stop();
  asked_.notify_one();
}

void LiveHost::quit() {
  const std::scoped_lock lock(mutex_);
  quitting_ = true;
  end_this_run();
}

void LiveHost::poll() {
  const bool saved = files_.look();
  const std::scoped_lock lock(mutex_);
  if (saved) {
    next_.model.settings = given_.model.settings;
    end_this_run();
  }
  const bool ticking = phase_ == Phase::running || phase_ == Phase::paused;
  if (ticking && ending_since_ && Clock::now() - *ending_since_ > kPatience) run_->simulation().interrupt();
}

void LiveHost::control(const serve::Control& control) {
  const std::scoped_lock lock(mutex_);
  if (control.action == Action::seek) throw Fault("only a recording can be wound to a tick");
  if (control.action == Action::restart) {
    next_.model.seed = control.seed;
    for (const auto& setting : control.settings) {
      std::erase_if(next_.model.settings, [&](const auto& old) { return old.first == setting.first; });
      next_.model.settings.push_back(setting);
    }
    return end_this_run();
  }
  if (control.action == Action::rate) {
    next_.plan.rate = control.value;
  } else {
    next_.plan.paused = control.action != Action::play;
  }
  if (phase_ != Phase::running && phase_ != Phase::paused) return enter(phase_);
  engine::Runner& runner = run_->runner();
  switch (control.action) {
    case Action::rate: runner.set_rate(control.value); break;
    case Action::step: runner.step(); break;
    default: runner.set_paused(next_.plan.paused);
  }
  enter(next_.plan.paused ? Phase::paused : Phase::running);
}

void LiveHost::with_run(const serve::Answer& answer, const std::function<void(LiveRun&)>& errand) {
  constexpr size_t kMostErrands = 1024;
  const Errand if_loaded = [=](LiveRun* run) {
    run != nullptr ? errand(*run) : answer(serve::Verdict::unavailable, "the model did not load");
  };
  const std::scoped_lock lock(mutex_);
  if (phase_ != Phase::loading) return if_loaded(run_.get());
  if (errands_.size() == kMostErrands)
    return answer(serve::Verdict::busy, "too many requests are waiting for the model");
  errands_.push_back(if_loaded);
}

void LiveHost::ask(serve::Question question, const std::string& key, serve::Answer answer) {
  with_run(answer, [=](LiveRun& run) { run.ask(question, key, answer); });
}

void LiveHost::submit(protocol::Command command, serve::Answer answer) {
  with_run(answer, [=](LiveRun& run) { run.submit(command, answer); });
}

void LiveHost::refresh() {
  const std::scoped_lock lock(mutex_);
  if (run_) run_->refresh();
}

std::optional<protocol::RunStats> LiveHost::stats() {
  const std::scoped_lock lock(mutex_);
  return run_ ? std::optional(run_->runner().stats()) : std::nullopt;
}

}  // namespace skein::cli
