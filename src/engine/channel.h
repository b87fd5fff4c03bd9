#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/simulation.h"
#include "protocol/observer.h"

namespace skein::engine {

/// Carries updates from the tick's thread to one observer, as its Delivery asks.
/// Threads: every call is on the tick's thread. `on_failure` may be called on the observer's.
class Channel {
 public:
  Channel(protocol::Observer& observer, bool lockstep, std::function<void()> on_failure);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Hands over the tick that has just ended, unless the observer skips it. Returns how long that held the tick back.
  std::chrono::nanoseconds publish(Simulation& simulation, const std::vector<protocol::Outcome>& commands);
  /// Waits until everything is observed, then finishes the observer. `simulation` is null after a fault.
  /// Returns what the observer threw, now or earlier.
  [[nodiscard]] std::exception_ptr close(Simulation* simulation);

 private:
  std::chrono::nanoseconds send(Simulation& simulation, const std::vector<protocol::Outcome>& commands);
  std::chrono::nanoseconds observe_here(const protocol::Update& update);
  std::chrono::nanoseconds enqueue(protocol::Update update);
  void attempt(const std::function<void()>& call);
  void work();
  void drain();

  protocol::Observer& observer_;
  const protocol::Delivery delivery_;
  const std::function<void()> on_failure_;
  bool missed_ = false;  // Whether the observer skipped the latest tick.

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable taken_;
  std::deque<protocol::Update> waiting_;
  bool busy_ = false;
  bool closing_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace skein::engine
