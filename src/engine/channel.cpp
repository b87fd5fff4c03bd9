#include "engine/channel.h"

#include <algorithm>
#include <utility>

namespace skein::engine {

using protocol::Delivery;
using Clock = std::chrono::steady_clock;

Channel::Channel(protocol::Observer& observer, bool lockstep, std::function<void()> on_failure)
    : observer_(observer), delivery_(observer.delivery()), on_failure_(std::move(on_failure)) {
  if (!lockstep && delivery_ != Delivery::immediate) thread_ = std::thread([this] { work(); });
}

Channel::~Channel() { drain(); }

std::chrono::nanoseconds Channel::publish(Simulation& simulation, const std::vector<protocol::Outcome>& commands) {
  if (delivery_ == Delivery::newest) {
    const std::scoped_lock lock(mutex_);
    missed_ = busy_ || !waiting_.empty();
    if (missed_) return {};
  }
  return send(simulation, commands);
}

std::chrono::nanoseconds Channel::send(Simulation& simulation, const std::vector<protocol::Outcome>& commands) {
  const std::optional<protocol::FrameRequest> request = observer_.request(simulation.tick());
  missed_ = !request;
  if (!request) return {};
  protocol::Update update{simulation.frame(*request), commands};
  return thread_.joinable() ? enqueue(std::move(update)) : observe_here(update);
}

std::chrono::nanoseconds Channel::observe_here(const protocol::Update& update) {
  const auto observe = [&] {
    observer_.observe(update);
    observer_.caught_up();
  };
  // An immediate observer is part of the tick. Any other is here because of lockstep, and holds the tick back.
  if (delivery_ == Delivery::immediate) {
    attempt(observe);
    return {};
  }
  const auto begun = Clock::now();
  attempt(observe);
  return Clock::now() - begun;
}

std::chrono::nanoseconds Channel::enqueue(protocol::Update update) {
  const auto begun = Clock::now();
  const size_t backlog = std::max<size_t>(observer_.backlog(), 1);
  std::unique_lock lock(mutex_);
  if (delivery_ == Delivery::newest) waiting_.clear();
  const bool full = waiting_.size() >= backlog;
  taken_.wait(lock, [&] { return waiting_.size() < backlog; });
  waiting_.push_back(std::move(update));
  lock.unlock();
  arrived_.notify_one();
  return full ? Clock::now() - begun : Clock::duration{};
}

std::exception_ptr Channel::close(Simulation* simulation) {
  std::shared_ptr<const protocol::Frame> last;
  std::exception_ptr framing_error;
  try {
    if (simulation != nullptr) {
      if (delivery_ == Delivery::newest && missed_) send(*simulation, {});
      last = simulation->frame(observer_.closing_request());
    }
  } catch (const std::exception&) {
    framing_error = std::current_exception();
  }
  drain();
  attempt([&] { observer_.finish(last); });
  return error_ ? error_ : framing_error;
}

// Only one thread at a time calls the observer, and only that thread touches `error_`.
void Channel::attempt(const std::function<void()>& call) {
  if (error_) return;
  try {
    call();
  } catch (const std::exception&) {
    error_ = std::current_exception();
    on_failure_();
  }
}

void Channel::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    arrived_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    busy_ = true;
    {  // The frame is freed before the lock is taken again.
      const protocol::Update update = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      taken_.notify_one();
      attempt([&] { observer_.observe(update); });
    }
    lock.lock();
    if (waiting_.empty()) {
      lock.unlock();
      attempt([&] { observer_.caught_up(); });
      lock.lock();
    }
    busy_ = false;
  }
}

void Channel::drain() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  arrived_.notify_one();
  thread_.join();
}

}  // namespace skein::engine
