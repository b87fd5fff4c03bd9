// The part of a Player that moves among the ticks and the futures that there are.
#include <fmt/core.h>

#include <algorithm>

#include "live/player.h"

namespace skein::live {
namespace {

// A replay goes on for this long before it shows how far it is, or gives way to another.
constexpr std::chrono::milliseconds kBetweenReports{120};

}  // namespace

void Player::travel(int64_t tick, const std::function<bool()>& overtaken) {
  const Future& present = timeline_.present();
  const int64_t wanted = std::clamp(tick, present.marks.begin()->first, present.head);
  fault_.reset();
  set_aside_.reset();
  tried_.reset();
  offer_.clear();
  vigil_.forget();
  auto reported = Traveller::Clock::now();
  traveller_.go_to(wanted, [&] {
    if (Traveller::Clock::now() - reported < kBetweenReports) return true;
    reported = Traveller::Clock::now();
    around_.feed.update([&](serve::State& state) { state.seeking = {traveller_.tick(), wanted}; });
    return !overtaken();
  });
}

void Player::seek(int64_t tick, const std::function<bool()>& overtaken) {
  if (!traveller_.is_loaded() || is_aside_) return;
  attempt([&] {
    if (traveller_.is_at_head()) traveller_.mark_here();
    if (timeline_.present().marks.empty()) return around_.feed.notify("The timeline has kept no tick of this run.");
    travel(tick, overtaken);
  });
}

void Player::back(const std::function<bool()>& overtaken) {
  seek(fault_ ? traveller_.tick() : traveller_.tick() - 1, overtaken);
}

void Player::choose(int future, int64_t tick, const std::function<bool()>& overtaken) {
  attempt([&] {
    const bool is_another = traveller_.is_loaded() && future != timeline_.present().number;
    if (is_another) close_writer();
    if (is_another && traveller_.is_at_head()) traveller_.mark_here();
    const Future* const wanted = timeline_.find(future);
    if (wanted == nullptr || wanted->marks.empty())
      return around_.feed.notify(fmt::format("The timeline has kept no tick of future {}.", future));

    if (is_another) {
      if (!is_set_up_) forget(timeline_.present().number);
      timeline_.choose(future);
      traveller_.go_astray();
      is_set_up_ = true;
    }
    is_aside_ = false;
    travel(tick, overtaken);
  });
}

void Player::drop(int future) {
  if (timeline_.find(future) == nullptr) return;
  if (future == timeline_.present().number) {
    const auto is_another = [&](const Future& other) { return other.number != future && !other.marks.empty(); };
    const auto& futures = timeline_.futures();
    const auto latest = std::find_if(futures.rbegin(), futures.rend(), is_another);
    if (latest == futures.rend()) return around_.feed.notify("There is no other future to go on with.");
    if (is_aside_) return around_.feed.notify("Go back to that future to drop it.");
    choose(latest->number, traveller_.tick(), [] { return false; });
  }
  attempt([&] {
    if (future != timeline_.present().number) forget(future);
  });
}

void Player::stand_aside() {
  is_aside_ = true;
  shown_.reset();
  show_state();
}

void Player::fork_if_past(const std::string& cause) {
  if (traveller_.is_at_head()) return;
  close_writer();
  traveller_.mark_here();
  timeline_.fork(traveller_.tick(), cause);
  const Future& present = timeline_.present();
  around_.feed.set_plot(present.number, present.records.metrics().until(present.head, serve::History::kMostRows));
  drop_surplus_futures();
}

void Player::drop_surplus_futures() {
  if (timeline_.futures().size() <= Timeline::kMostFutures) return;
  const int oldest = timeline_.futures().front().number;
  forget(oldest);
  around_.feed.notify(fmt::format("The timeline keeps {} futures, so {} was dropped.", Timeline::kMostFutures, oldest));
}

void Player::forget(int future) {
  timeline_.drop(future);
  around_.feed.drop_plot(future);
}

}  // namespace skein::live
