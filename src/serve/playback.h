#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "serve/feed.h"
#include "serve/host.h"

namespace skein::serve {

/// A recording, as far as playing it goes.
struct Reel {
  using Visitor = std::function<void(const protocol::Frame&)>;

  std::shared_ptr<const protocol::Schema> schema;
  std::vector<int64_t> ticks;  ///< Those with a frame: ascending, and at least one.
  std::function<std::shared_ptr<const protocol::Frame>(int64_t tick)> frame;  ///< With every field. May throw Fault.
  /// These visit, in order, each tick's metrics and each frame in which a log gained rows. They may throw Fault.
  std::function<void(const Visitor&)> for_each_metrics;
  std::function<void(int log, const Visitor&)> for_each_logged;
  History history;
  int64_t last_tick = 0;  ///< It may have no frame.
  uint64_t seed = 1;
};

/// Plays a reel into a feed, at so many ticks a second, on a thread of its own. It starts paused, at the
/// last frame that is no later than `tick`. A damaged frame pauses it with a fault.
/// Lifetime: the reel outlives it.
class Playback final : public Host {
 public:
  Playback(Feed& feed, const Reel& reel, double rate, int64_t tick);

  void control(const Control& control) override;
  void ask(Question question, const std::string& key, Answer answer) override;
  void submit(protocol::Command command, Answer answer) override;
  void refresh() override {}
  [[nodiscard]] std::optional<protocol::RunStats> stats() override { return std::nullopt; }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string answer_to(Question question, const std::string& key) const;
  void play(const std::stop_token& stop, size_t shown);
  /// Lets go of the lock while it reads the frame, so that the controls never wait for the disk.
  void show(size_t index, std::unique_lock<std::mutex>& lock);
  /// The frame that should be on show by now.
  [[nodiscard]] size_t index_due() const;
  /// The index of the last frame at or before a tick, or else of the first.
  [[nodiscard]] size_t index_at(double tick) const;
  void start_from(size_t index);
  void tell_state();

  Feed& feed_;
  const Reel& reel_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable_any steered_;
  bool changed_ = false;
  bool paused_ = true;
  double rate_;
  size_t index_ = 0;
  Clock::time_point started_;
  int64_t started_at_tick_ = 0;
  std::optional<Fault> fault_;
  std::jthread thread_;
};

}  // namespace skein::serve
