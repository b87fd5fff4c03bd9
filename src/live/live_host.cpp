#include "live/live_host.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace skein::live {
namespace {

using serve::Phase;
using serve::Verdict;
using Action = serve::Control::Action;

// How long a tick has to end by itself. It has longer where the ticks before it were slow too.
constexpr std::chrono::milliseconds kPatience{2000};
constexpr int kPatienceInTicks = 3;
constexpr std::chrono::milliseconds kPatienceToQuit{1200};
constexpr size_t kMostJobs = 1024;

}  // namespace

LiveHost::LiveHost(run::Request request, Options options, serve::Feed& feed, run::Remote& remote)
    : request_(std::move(request)),
      options_(std::move(options)),
      feed_(feed),
      player_({request_, feed, files_, brake_, remote, paused_}, options_.timeline_bytes,
              options_.callbacks.on_summary),
      rate_(request_.plan.rate) {
  feed_.update([&](serve::State& state) {
    state.seed = request_.model.seed;
    state.rate = rate_;
  });
}

bool LiveHost::run() {
  if (options_.start == Start::when_asked) {
    player_.stand_aside();
    options_.callbacks.on_ready();
  } else {
    player_.open(options_.callbacks.on_ready, options_.start == Start::only_once);
  }

  while (wait()) {
    do_jobs();
    if (paused_ || (pacer_.paced() && Clock::now() < pacer_.due())) continue;
    player_.tick(pacer_.period());
    if (pacer_.paced()) pacer_.tick_ended(Clock::now());
  }
  return player_.close();
}

bool LiveHost::wait() {
  std::unique_lock lock(mutex_);
  if (options_.start == Start::only_once && !player_.can_tick() && jobs_.empty()) return false;
  const auto is_asked = [&] { return !jobs_.empty() || quitting_since_ || pace_changed_; };
  if (paused_ || !player_.can_tick()) {
    asked_.wait(lock, is_asked);
    pace_changed_ = true;
  } else if (pacer_.paced()) {
    asked_.wait_until(lock, pacer_.due(), is_asked);
  }
  if (std::exchange(pace_changed_, false)) pacer_.restart(rate_, Clock::now());
  return !quitting_since_;
}

// Only as many as were waiting, so that a stream of them cannot keep a tick from its turn.
void LiveHost::do_jobs() {
  std::unique_lock lock(mutex_);
  for (size_t left = jobs_.size(); left > 0 && !quitting_since_; --left) {
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    if (job.sort != Job::Sort::seek || !is_seek_overtaken()) job.work();
    lock.lock();
  }
  lock.unlock();
  player_.show_pending();
}

bool LiveHost::is_seek_overtaken() {
  const std::scoped_lock lock(mutex_);
  const auto next = std::ranges::find_if(jobs_, [](const Job& job) { return job.sort != Job::Sort::question; });
  return quitting_since_ || (next != jobs_.end() && next->sort == Job::Sort::seek);
}

bool LiveHost::post(Job::Sort sort, std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  const size_t most = sort == Job::Sort::load ? 2 * kMostJobs : kMostJobs;  // It may be what frees the rest.
  if (jobs_.size() >= most) return false;
  jobs_.push_back({sort, std::move(work)});
  asked_.notify_one();
  return true;
}

void LiveHost::post(Job::Sort sort, const serve::Answer& answer, Verdict if_wrong, std::function<std::string()> work) {
  const bool is_posted = post(sort, [answer, if_wrong, work = std::move(work)] {
    try {
      answer(Verdict::ok, work());
    } catch (const Refusal& refusal) {
      answer(refusal.verdict, refusal.cause);
    } catch (const Fault& fault) {
      answer(if_wrong, if_wrong == Verdict::unavailable ? fault.what() : fault.cause);
    } catch (const std::exception& error) {
      answer(Verdict::unavailable, error.what());
    }
  });
  if (!is_posted) answer(Verdict::busy, "too many requests are waiting for this tick to end");
}

void LiveHost::quit() {
  const std::scoped_lock lock(mutex_);
  if (!quitting_since_) quitting_since_ = Clock::now();
  asked_.notify_one();
}

void LiveHost::poll() {
  if (files_.look()) post(Job::Sort::load, [this] { player_.reload(true); });

  const std::scoped_lock lock(mutex_);
  const bool is_overdue = quitting_since_ && Clock::now() - *quitting_since_ > kPatienceToQuit;
  const auto is_waiting = [&](Job::Sort sort) { return std::ranges::count(jobs_, sort, &Job::sort) > 0; };
  if (is_overdue || is_waiting(Job::Sort::load)) brake_.pull(Brake::Work::loading);
  if (is_overdue) brake_.pull(Brake::Work::tick);
  if (is_waiting(Job::Sort::load))
    brake_.pull(Brake::Work::tick, std::max<Clock::duration>(kPatience, kPatienceInTicks * brake_.longest_tick()));
}

void LiveHost::go_live(const std::string& recording, int64_t tick) {
  set_paused(false);
  post(Job::Sort::load, [=, this] { player_.go_live(recording, tick); });
}

void LiveHost::stand_aside(std::function<void()> then) {
  post(Job::Sort::load, [this, then = std::move(then)] {
    player_.stand_aside();
    then();
  });
}

void LiveHost::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  if (paused_.exchange(paused) == paused) return;
  pace_changed_ = true;
  asked_.notify_one();
  feed_.update([&](serve::State& state) {
    const bool is_ticking = state.phase == Phase::running || state.phase == Phase::paused;
    if (is_ticking) state.phase = paused ? Phase::paused : Phase::running;
  });
}

void LiveHost::set_rate(double rate) {
  const std::scoped_lock lock(mutex_);
  rate_ = rate;
  pace_changed_ = true;
  asked_.notify_one();
  feed_.update([&](serve::State& state) { state.rate = rate; });
}

void LiveHost::control(const serve::Control& control) {
  using enum Job::Sort;
  const auto ask_for = [&](Job::Sort sort, std::function<void()> work) {
    if (!post(sort, std::move(work))) throw Fault("too many requests are waiting for this tick to end");
  };
  const auto overtaken = [this] { return is_seek_overtaken(); };
  const Action action = control.action;
  if (action == Action::step || action == Action::seek || action == Action::back) set_paused(true);
  switch (action) {
    case Action::play: return set_paused(false);
    case Action::pause: return set_paused(true);
    case Action::rate: return set_rate(control.value);
    case Action::step: return ask_for(change, [this] { player_.tick({}); });
    case Action::seek: return ask_for(seek, [=, this] { player_.seek(control.tick(), overtaken); });
    case Action::back: return ask_for(change, [=, this] { player_.back(overtaken); });
    case Action::choose:
      return ask_for(change, [=, this] { player_.choose(control.future, control.tick(), overtaken); });
    case Action::drop: return ask_for(change, [=, this] { player_.drop(control.future); });
    case Action::dismiss: return ask_for(change, [this] { player_.dismiss(); });
    case Action::restart: return ask_for(load, [=, this] { player_.restart(control.seed, control.settings); });
    case Action::reload: return ask_for(load, [this] { player_.reload(false); });
    case Action::go_live: throw Fault("this run is live already");
  }
}

void LiveHost::ask(serve::Question question, const std::string& key, serve::Answer answer) {
  const Verdict if_wrong = question == serve::Question::save ? Verdict::unavailable : Verdict::unknown;
  post(Job::Sort::question, answer, if_wrong, [=, this] { return player_.answer(question, key); });
}

void LiveHost::submit(protocol::Command command, serve::Answer answer) {
  post(Job::Sort::change, answer, Verdict::bad,
       [=, this] { return fmt::format(R"({{"tick":{}}})", player_.submit(command)); });
}

void LiveHost::refresh() {
  const bool already_asked = refreshing_.exchange(true);
  if (already_asked) return;
  const bool is_posted = post(Job::Sort::question, [this] {
    refreshing_ = false;
    player_.refresh();
  });
  if (!is_posted) refreshing_ = false;
}

}  // namespace skein::live
