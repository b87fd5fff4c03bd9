#include "live/live_host.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "live/numbering.h"

namespace skein::live {
namespace {

namespace fs = std::filesystem;
using serve::Phase;
using Action = serve::Control::Action;

// How long a run has to end by itself.
constexpr std::chrono::milliseconds kPatienceToRestart{2000};
constexpr std::chrono::milliseconds kPatienceToQuit{1200};
constexpr size_t kMostErrands = 1024;

}  // namespace

LiveHost::LiveHost(const run::Request& request, bool once, serve::Feed& feed)
    : given_(request), once_(once), feed_(feed), next_(request) {
  files_.add(request.model.model);
}

bool LiveHost::run(run::Remote& remote, const Callbacks& callbacks) {
  for (bool first = true;; first = false) {
    std::unique_ptr<LiveRun> loaded = load(begin_loading(), first);
    if (first) callbacks.on_ready();
    if (loaded) {
      const LiveRun& played = *loaded;
      const std::optional<run::Summary> summary = play(std::move(loaded), remote);
      if (played.has_written()) last_written_ = number_;
      if (summary) callbacks.on_summary(*summary);
    }

    std::unique_lock lock(mutex_);
    asked_.wait(lock, [&] { return ending_since_ || quitting_ || once_; });
    const bool again = ending_since_ && !quitting_;
    if (!again) return phase_ != Phase::failed;
  }
}

run::Request LiveHost::begin_loading() {
  std::unique_ptr<LiveRun> last_run;  // Freed after the lock, since that may take a while.
  const std::scoped_lock lock(mutex_);
  ending_since_.reset();
  enter(Phase::loading);
  last_run = std::move(run_);
  interrupter_ = std::stop_source();
  next_.model.interrupt = interrupter_.get_token();
  return next_;
}

std::unique_ptr<LiveRun> LiveHost::load(run::Request request, bool first) {
  try {
    number_ = next_free_number(request.outputs, last_written_);
    request.outputs = numbered(request.outputs, number_);
    auto loaded = std::make_unique<LiveRun>(std::move(request), feed_);
    watch_files_of(loaded->simulation());
    loaded->prepare_outputs();
    return loaded;
  } catch (const Fault& fault) {
    const bool an_edit_may_mend_it = fault.place.line > 0 && !once_;
    if (first && !an_edit_may_mend_it) throw;
    fail(fault);
  } catch (const std::exception& error) {
    if (first) throw;
    fail(Fault(error.what()));
  }
  return nullptr;
}

std::optional<run::Summary> LiveHost::play(std::unique_ptr<LiveRun> loaded, run::Remote& remote) {
  LiveRun& playing = *loaded;
  feed_.begin(playing.simulation().schema());
  // Setup may read more files.
  std::ignore = playing.runner().post([this](engine::Simulation& simulation) { watch_files_of(simulation); });
  install(std::move(loaded));

  try {
    const run::Summary summary = playing.go(remote);
    const std::scoped_lock lock(mutex_);
    enter(Phase::ended);
    const bool restarting = ending_since_ && !quitting_;
    if (!restarting) return summary;
  } catch (const Fault& fault) {
    fail(fault);
  } catch (const std::exception& error) {
    fail(Fault(error.what()));
  }
  return std::nullopt;
}

// Puts a run within reach of the other threads, and passes on what they asked for while it loaded.
void LiveHost::install(std::unique_ptr<LiveRun> loaded) {
  const std::scoped_lock lock(mutex_);
  run_ = std::move(loaded);
  engine::Runner& runner = run_->runner();
  runner.set_paused(next_.plan.paused);
  runner.set_rate(next_.plan.rate);
  if (ending_since_ || quitting_) runner.stop();
  enter(next_.plan.paused ? Phase::paused : Phase::running);
}

void LiveHost::fail(const Fault& fault) {
  // A load that fails does not say what it had read, so watch all that it may have required.
  const fs::path model = given_.model.model;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(model).parent_path(), ignored)) {
    if (entry.path().extension() == ".lua") files_.add(model.parent_path() / entry.path().filename());
  }
  if (fault.place.line > 0) files_.add(fault.place.file);

  if (given_.model.warn) given_.model.warn(fault.what());
  const std::scoped_lock lock(mutex_);
  enter(Phase::failed, fault);
}

void LiveHost::watch_files_of(const engine::Simulation& simulation) {
  const fs::path folder = fs::path(given_.model.model).parent_path();
  for (const auto& [name, bytes] : simulation.files()) files_.add(folder / name);
}

bool LiveHost::is_ticking() const { return phase_ == Phase::running || phase_ == Phase::paused; }

void LiveHost::enter(Phase phase, const std::optional<Fault>& fault) {
  const bool changed = phase != phase_;
  phase_ = phase;
  feed_.update([&](serve::State& state) {
    state.phase = phase;
    state.seed = next_.model.seed;
    state.rate = next_.plan.rate;
    if (changed || fault) state.fault = fault;
  });

  if (phase == Phase::loading) return;
  const std::vector<Errand> waiting = std::exchange(errands_, {});
  for (const Errand& errand : waiting) errand(run_.get());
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
  const auto patience = quitting_ ? kPatienceToQuit : kPatienceToRestart;
  const bool overdue = ending_since_ && Clock::now() - *ending_since_ > patience;
  if (!overdue) return;
  const bool closing_outputs = run_ && run_->runner().is_past_last_tick();
  if (!closing_outputs) interrupter_.request_stop();
}

void LiveHost::restart(const serve::Control& control) {
  next_.model.seed = control.seed;
  for (const auto& setting : control.settings) {
    std::erase_if(next_.model.settings, [&](const auto& old) { return old.first == setting.first; });
    next_.model.settings.push_back(setting);
  }
  end_this_run();
}

void LiveHost::control(const serve::Control& control) {
  const std::scoped_lock lock(mutex_);
  switch (control.action) {
    case Action::seek: throw Fault("only a recording can be wound to a tick");
    case Action::restart: restart(control); return;
    case Action::rate: next_.plan.rate = control.value; break;
    case Action::play: next_.plan.paused = false; break;
    case Action::pause:
    case Action::step: next_.plan.paused = true; break;
  }
  if (!is_ticking()) {
    enter(phase_);  // The page is told of the rate, which is kept for the next run.
    return;
  }

  engine::Runner& runner = run_->runner();
  switch (control.action) {
    case Action::rate: runner.set_rate(control.value); break;
    case Action::step: runner.step(); break;
    default: runner.set_paused(next_.plan.paused);
  }
  enter(next_.plan.paused ? Phase::paused : Phase::running);
}

void LiveHost::with_run(const serve::Answer& answer, const std::function<void(LiveRun&)>& errand) {
  const Errand if_loaded = [=](LiveRun* loaded) {
    if (loaded != nullptr) {
      errand(*loaded);
    } else {
      answer(serve::Verdict::unavailable, "the model did not load");
    }
  };
  const std::scoped_lock lock(mutex_);
  if (phase_ != Phase::loading) {
    if_loaded(run_.get());
  } else if (errands_.size() < kMostErrands) {
    errands_.push_back(if_loaded);
  } else {
    answer(serve::Verdict::busy, "too many requests are waiting for the model");
  }
}

void LiveHost::ask(serve::Question question, const std::string& key, serve::Answer answer) {
  with_run(answer, [=](LiveRun& loaded) { loaded.ask(question, key, answer); });
}

void LiveHost::submit(protocol::Command command, serve::Answer answer) {
  with_run(answer, [=](LiveRun& loaded) { loaded.submit(command, answer); });
}

void LiveHost::refresh() {
  const std::scoped_lock lock(mutex_);
  if (run_) run_->refresh();
}

std::optional<protocol::RunStats> LiveHost::stats() {
  const std::scoped_lock lock(mutex_);
  if (!run_) return std::nullopt;
  return run_->runner().stats();
}

}  // namespace skein::live
