#include "live/recording_host.h"

#include "run/load.h"

namespace skein::live {
namespace {

serve::Reel reel_of(const record::Recording& recording) {
  const record::Origin& origin = recording.origin();
  serve::Reel reel{
      .schema = recording.schema(),
      .ticks = recording.frame_ticks(),
      .frame = [&](int64_t tick) { return recording.frame(tick); },
      .for_each_metrics = [&](const auto& visit) { recording.for_each_metrics(visit); },
      .for_each_logged = [&](int log, const auto& visit) { recording.for_each_logged(log, visit); },
      .last_tick = recording.last_tick(),
      .seed = origin.later_seed.value_or(origin.seed),
  };
  reel.history.expect(reel.schema->metrics);
  recording.for_each_metrics([&](const protocol::Frame& frame) { reel.history.add(frame.tick, frame.metrics); });
  return reel;
}

}  // namespace

RecordingHost::RecordingHost(const record::Recording& recording, LiveHost& live, serve::Feed& feed)
    : recording_(recording), reel_(reel_of(recording)), live_(live), feed_(feed) {
  play_from(recording.first_tick());
}

serve::Host& RecordingHost::in_charge() { return playback_ ? static_cast<serve::Host&>(*playback_) : live_; }

void RecordingHost::play_from(int64_t tick) {
  playback_ = std::make_unique<serve::Playback>(feed_, reel_, feed_.snapshot().state->rate, tick);
}

void RecordingHost::control(const serve::Control& control) {
  using enum serve::Control::Action;
  const std::scoped_lock lock(mutex_);
  if (control.action == go_live) {
    run::check_has_tick(recording_, control.tick());
    ++handovers_;
    playback_.reset();
    live_.go_live(recording_.path(), control.tick());
  } else if (control.action == choose && control.future != serve::kRecordedFuture) {
    const std::vector<serve::FutureInfo> futures = feed_.snapshot().state->futures;
    const auto found = std::ranges::find(futures, control.future, &serve::FutureInfo::number);
    if (found == futures.end() || !found->first) throw Fault("the timeline has kept no tick of that future");
    ++handovers_;
    playback_.reset();
    live_.control(control);
  } else if (control.action == choose && !playback_) {
    live_.stand_aside([this, tick = control.tick(), handover = ++handovers_] {
      const std::scoped_lock later_lock(mutex_);
      try {
        if (handover == handovers_) play_from(tick);
      } catch (const Fault& fault) {
        feed_.notify(fault.what());
      }
    });
  } else if (control.action == choose) {
    playback_->control({.action = seek, .value = control.value});
  } else if (control.action == drop) {
    live_.control(control);
  } else {
    if (control.action == rate && playback_) live_.control(control);
    in_charge().control(control);
  }
}

void RecordingHost::ask(serve::Question question, const std::string& key, serve::Answer answer) {
  const std::scoped_lock lock(mutex_);
  in_charge().ask(question, key, std::move(answer));
}

void RecordingHost::submit(protocol::Command command, serve::Answer answer) {
  const std::scoped_lock lock(mutex_);
  in_charge().submit(std::move(command), std::move(answer));
}

void RecordingHost::refresh() {
  const std::scoped_lock lock(mutex_);
  in_charge().refresh();
}

std::optional<protocol::RunStats> RecordingHost::stats() {
  const std::scoped_lock lock(mutex_);
  return in_charge().stats();
}

}  // namespace skein::live
