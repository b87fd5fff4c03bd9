#include "engine/runner.h"

#include <atomic>
#include <condition_variable>
#include <list>
#include <utility>

#include "engine/channel.h"
#include "engine/commands.h"
#include "engine/pacer.h"
#include "engine/stepper.h"
#include "engine/tick_histogram.h"

namespace skein::engine {
namespace {

using Clock = Pacer::Clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

// A total that one thread raises and any may read.
template <class T>
void raise(std::atomic<T>& total, T by) {
  total.store(total.load(std::memory_order_relaxed) + by, std::memory_order_relaxed);
}

}  // namespace

class Runner::Loop {
 public:
  Loop(Simulation& simulation, RunPlan plan)
      : simulation_(simulation),
        plan_(std::move(plan)),
        inbox_(std::move(plan_.script), 0),
        stepper_(simulation, inbox_, plan_.on_failed_command) {}

  void attach(protocol::Observer& observer) {
    channels_.emplace_back(observer, plan_.lockstep, [this] { stop(); });
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    stopped_.notify_one();
  }

  void run() {
    std::exception_ptr error;
    try {
      begin();
      while (!is_last_tick() && wait_for_turn()) tick();
      finish();  // It may have been stopped between ticks.
    } catch (const std::exception&) {
      error = std::current_exception();
    }

    past_last_tick = true;
    Simulation* const if_sound = error ? nullptr : &simulation_;
    for (Channel& channel : channels_) {
      const std::exception_ptr observers_error = channel.close(if_sound);
      if (!error) error = observers_error;
    }
    if (error) std::rethrow_exception(error);
  }

  [[nodiscard]] protocol::RunStats stats() const {
    return {.tick = tick_,
            .rate = plan_.rate,
            .overruns = overruns_,
            .run_ms = run_ms_,
            .held_ms = held_ms_,
            .tick_ms = histogram_.times()};
  }

  std::atomic<bool> past_last_tick{false};

 private:
  void begin() {
    const auto begun = Clock::now();
    compile_ms_ = simulation_.compile_ms();
    if (plan_.set_up) simulation_.setup();
    inbox_.start_after(simulation_.tick());
    publish();
    account(Clock::now() - begun);
    check_script(simulation_, inbox_.script(), plan_.ticks);
    pacer_.restart(plan_.rate, Clock::now());
  }

  [[nodiscard]] bool is_last_tick() const {
    return (plan_.ticks && simulation_.tick() >= *plan_.ticks) || simulation_.stopped();
  }

  // False if there is to be no next tick.
  bool wait_for_turn() {
    if (!pacer_.paced()) return !stopping_;
    std::unique_lock lock(mutex_);
    return !stopped_.wait_until(lock, pacer_.due(), [&] { return stopping_.load(); });
  }

  void tick() {
    const auto begun = Clock::now();
    stepper_.step();
    publish();
    const auto ended = Clock::now();
    const Clock::duration spent = account(ended - begun);
    histogram_.add(spent);
    if (!pacer_.paced()) return;
    if (spent > pacer_.period()) raise<int64_t>(overruns_, 1);
    pacer_.tick_ended(ended);
  }

  void finish() {
    if (!plan_.goes_on) simulation_.finish();
  }

  void publish() {
    if (plan_.after_tick) plan_.after_tick(stepper_.outcomes());
    if (is_last_tick() || stopping_) finish();
    if (plan_.before_publishing) plan_.before_publishing();
    tick_.store(simulation_.tick(), std::memory_order_relaxed);
    for (Channel& channel : channels_) {
      const Milliseconds held = channel.publish(simulation_, stepper_.outcomes());
      raise(held_ms_, held.count());
    }
  }

  // Adds a stretch of work to the run's time, less any compiling in it, and returns what is left.
  Clock::duration account(Clock::duration spent) {
    const double compile_ms_now = simulation_.compile_ms();
    const Milliseconds compiling(compile_ms_now - compile_ms_);
    compile_ms_ = compile_ms_now;
    spent -= std::min(spent, std::chrono::duration_cast<Clock::duration>(compiling));
    raise(run_ms_, Milliseconds(spent).count());
    return spent;
  }

  Simulation& simulation_;
  RunPlan plan_;  // Its script has gone to the inbox.
  Inbox inbox_;
  Stepper stepper_;

  std::mutex mutex_;
  std::condition_variable stopped_;
  std::atomic<bool> stopping_{false};

  Pacer pacer_;
  double compile_ms_ = 0;
  TickHistogram histogram_;
  std::atomic<int64_t> tick_{0};
  std::atomic<int64_t> overruns_{0};
  std::atomic<double> run_ms_{0};
  std::atomic<double> held_ms_{0};
  std::list<Channel> channels_;
};

Runner::Runner(Simulation& simulation, RunPlan plan) : loop_(std::make_unique<Loop>(simulation, std::move(plan))) {}

Runner::~Runner() = default;

void Runner::attach(protocol::Observer& observer) { loop_->attach(observer); }

void Runner::run() { loop_->run(); }

void Runner::stop() { loop_->stop(); }

protocol::RunStats Runner::stats() const { return loop_->stats(); }

bool Runner::is_past_last_tick() const { return loop_->past_last_tick; }

}  // namespace skein::engine
