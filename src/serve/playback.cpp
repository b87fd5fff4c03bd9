#include "serve/playback.h"

#include <algorithm>
#include <utility>

#include "platform/assert.h"
#include "protocol/csv_tables.h"
#include "serve/frame_keys.h"
#include "serve/tables.h"

namespace skein::serve {
namespace {

using Seconds = std::chrono::duration<double>;

// No screen shows frames faster, so reading more would be wasted.
constexpr std::chrono::milliseconds kBetweenFrames{8};

std::string every_metric(const Reel& reel) {
  CsvWriter csv;
  write_metric_names(csv, *reel.schema);
  reel.for_each_metrics([&](const protocol::Frame& frame) { write_metrics(csv, frame); });
  return csv.take();
}

}  // namespace

Playback::Playback(Feed& feed, const Reel& reel, double rate, int64_t tick) : feed_(feed), reel_(reel), rate_(rate) {
  SKEIN_ASSERT(!reel_.ticks.empty());
  start_from(index_at(static_cast<double>(tick)));
  std::shared_ptr<const protocol::Frame> first = reel_.frame(reel_.ticks[index_]);
  feed_.begin(reel_.schema);
  feed_.set_plot(kRecordedFuture, reel_.history);
  feed_.publish(std::move(first));
  tell_state();
  thread_ = std::jthread([this, shown = index_](const std::stop_token& stop) { play(stop, shown); });
}

void Playback::control(const Control& control) {
  const std::scoped_lock lock(mutex_);
  const size_t last = reel_.ticks.size() - 1;
  size_t index = index_;
  switch (control.action) {
    case Control::Action::play: index = index == last ? 0 : index; break;
    case Control::Action::pause: break;
    case Control::Action::step: index = std::min(index + 1, last); break;
    case Control::Action::rate: rate_ = control.value; break;
    case Control::Action::seek: index = index_at(control.value); break;
    case Control::Action::back: index = std::max<size_t>(index, 1) - 1; break;
    default: throw Fault("a recording is only played; go on live from it to change the run");
  }
  if (control.action != Control::Action::rate) paused_ = control.action != Control::Action::play;
  start_from(index);
  tell_state();
  changed_ = true;
  steered_.notify_one();
}

std::string Playback::answer_to(Question question, const std::string& key) const {
  const std::shared_ptr<const protocol::Frame> frame = feed_.snapshot().frame;
  switch (question) {
    case Question::value: return value_at(*frame, key);
    case Question::metrics: return every_metric(reel_);
    case Question::futures:
    case Question::save: throw Fault("a recording is only played; go on live from it first");
    case Question::table: break;
    default: return "null";
  }
  const int table = table_named(*reel_.schema, key);
  if (reel_.schema->kinds[table].role != protocol::Role::log) return kind_csv(*frame, table);
  LogCsv csv(*reel_.schema, table);
  reel_.for_each_logged(table, [&](const protocol::Frame& logged) { csv.add(logged); });
  return csv.take();
}

void Playback::ask(Question question, const std::string& key, Answer answer) {
  try {
    answer(Verdict::ok, answer_to(question, key));
  } catch (const Fault& fault) {
    answer(Verdict::unknown, fault.cause);
  }
}

void Playback::submit(protocol::Command /*command*/, Answer answer) {
  answer(Verdict::unavailable, "a recording cannot be changed");
}

void Playback::play(const std::stop_token& stop, size_t shown) {
  std::unique_lock lock(mutex_);
  const auto is_steered = [&] { return changed_; };
  while (!stop.stop_requested()) {
    changed_ = false;
    if (index_ != shown) {
      shown = index_;
      show(shown, lock);
    } else if (paused_) {
      steered_.wait(lock, stop, is_steered);
    } else if (index_ + 1 == reel_.ticks.size()) {
      paused_ = true;
      tell_state();
    } else {
      const bool steered = steered_.wait_for(lock, stop, kBetweenFrames, is_steered);
      if (!steered) index_ = index_due();
    }
  }
}

void Playback::show(size_t index, std::unique_lock<std::mutex>& lock) {
  std::optional<Fault> fault;
  lock.unlock();
  try {
    feed_.publish(reel_.frame(reel_.ticks[index]));
  } catch (const Fault& caught) {
    fault = caught;
  }
  lock.lock();

  const bool state_changes = fault || fault_;
  if (fault) paused_ = true;
  fault_ = std::move(fault);
  if (state_changes) tell_state();
}

size_t Playback::index_due() const {
  const bool flat_out = rate_ <= 0;
  if (flat_out) return index_ + 1;
  const Seconds played = Clock::now() - started_;
  return index_at(static_cast<double>(started_at_tick_) + (rate_ * played.count()));
}

size_t Playback::index_at(double tick) const {
  const auto as_double = [](int64_t at) { return static_cast<double>(at); };
  const auto after = std::ranges::upper_bound(reel_.ticks, tick, {}, as_double);
  const size_t frames_so_far = after - reel_.ticks.begin();
  return frames_so_far == 0 ? 0 : frames_so_far - 1;
}

void Playback::start_from(size_t index) {
  index_ = index;
  started_ = Clock::now();
  started_at_tick_ = reel_.ticks[index];
}

void Playback::tell_state() {
  feed_.update([&](State& state) {
    state.phase = paused_ ? Phase::paused : Phase::running;
    state.rate = rate_;
    state.recording = {reel_.ticks.front(), reel_.last_tick};
    state.fault = fault_;
    state.mode = Mode::recording;
    state.future = kRecordedFuture;
    state.seed = reel_.seed;
    state.pending.clear();
    state.tried.clear();
    state.offer.clear();
    state.is_set_aside = false;
    state.is_outdated = false;
  });
}

}  // namespace skein::serve
