#include "serve/playback.h"

#include <algorithm>
#include <utility>

#include "serve/frame_keys.h"

namespace skein::serve {
namespace {

using Seconds = std::chrono::duration<double>;

// No screen shows frames faster, so reading more would be wasted.
constexpr std::chrono::milliseconds kBetweenFrames{8};

}  // namespace

Playback::Playback(Feed& feed, Reel reel, double rate) : feed_(feed), reel_(std::move(reel)), rate_(rate) {
  feed_.begin(reel_.schema, reel_.history);
  feed_.publish(reel_.frame(reel_.ticks.front()));
  start_from(0);
  tell_state();
  thread_ = std::jthread([this](const std::stop_token& stop) { play(stop); });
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
    case Control::Action::restart: throw Fault("a recording cannot be restarted");
  }
  if (control.action != Control::Action::rate) paused_ = control.action != Control::Action::play;
  start_from(index);
  tell_state();
  changed_ = true;
  steered_.notify_one();
}

void Playback::ask(Question question, const std::string& key, Answer answer) {
  try {
    answer(Verdict::ok, question == Question::mind ? "null" : value_at(*feed_.snapshot().frame, key));
  } catch (const Fault& fault) {
    answer(Verdict::unknown, fault.cause);
  }
}

void Playback::submit(protocol::Command /*command*/, Answer answer) {
  answer(Verdict::unavailable, "a recording cannot be changed");
}

void Playback::play(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  size_t shown = 0;
  const auto is_steered = [&] { return std::exchange(changed_, false); };
  while (!stop.stop_requested()) {
    if (index_ != shown) {
      shown = index_;
      std::optional<Fault> fault;
      lock.unlock();
      try {
        feed_.publish(reel_.frame(reel_.ticks[shown]));
      } catch (const Fault& caught) {
        fault = caught;
      }
      lock.lock();
      const bool news = fault || fault_;
      paused_ |= fault.has_value();
      fault_ = std::move(fault);
      if (news) tell_state();
    } else if (paused_) {
      steered_.wait(lock, stop, is_steered);
    } else if (index_ + 1 == reel_.ticks.size()) {
      paused_ = true;
      tell_state();
    } else if (!steered_.wait_for(lock, stop, kBetweenFrames, is_steered)) {
      const double due = static_cast<double>(started_at_tick_) + (rate_ * Seconds(Clock::now() - started_).count());
      index_ = rate_ > 0 ? index_at(due) : index_ + 1;
    }
  }
}

size_t Playback::index_at(double tick) const {
  const auto after =
      std::ranges::upper_bound(reel_.ticks, tick, {}, [](int64_t at) { return static_cast<double>(at); });
  return std::max<size_t>(after - reel_.ticks.begin(), 1) - 1;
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
    state.recording = {reel_.ticks.front(), reel_.ticks.back()};
    state.fault = fault_;
  });
}

}  // namespace skein::serve
