#include "engine/runner.h"

#include <atomic>
#include <future>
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
using Job = std::function<void(Simulation&)>;

// A total that one thread raises and any may read.
template <class T>
void raise(std::atomic<T>& total, T by) {
  total.store(total.load(std::memory_order_relaxed) + by, std::memory_order_relaxed);
}

// What other threads have asked of the run.
struct Controls {
  bool paused = false;
  bool stopping = false;
  bool ended = false;
  bool refresh = false;
  bool pace_changed = true;
  int64_t steps = 0;
  double rate = 0;
  std::vector<Job> jobs;
};

}  // namespace

class Runner::Loop {
 public:
  Loop(Simulation& simulation, RunPlan plan)
      : inbox(std::move(plan.script), plan.inbox_capacity),
        simulation_(simulation),
        plan_(std::move(plan)),
        stepper_(simulation, inbox, plan_.on_failed_command),
        controls_{.paused = plan_.paused, .rate = plan_.rate} {}

  void attach(protocol::Observer& observer) {
    channels_.emplace_back(observer, plan_.lockstep, [this] { stop(); });
  }

  void stop() {
    steer([](Controls& controls) { controls.stopping = true; });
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
    end();
    if (error) std::rethrow_exception(error);
  }

  void steer(const std::function<void(Controls&)>& change) {
    const std::scoped_lock lock(mutex_);
    change(controls_);
    needs_attention_ = true;
    steered_.notify_one();
  }

  bool post(Job job, bool bounded) {
    bool ended = false;
    bool full = false;
    steer([&](Controls& controls) {
      ended = controls.ended;
      full = bounded && controls.jobs.size() >= plan_.inbox_capacity;
      if (!ended && !full) controls.jobs.push_back(std::move(job));
    });
    if (ended) {
      const std::scoped_lock lock(after_the_end_);
      job(simulation_);
    }
    return !full;
  }

  [[nodiscard]] protocol::RunStats stats() const {
    const protocol::TickTimes times = histogram_.times();
    const std::scoped_lock lock(mutex_);
    return {.tick = tick_,
            .paused = controls_.paused,
            .ended = controls_.ended,
            .rate = controls_.rate,
            .overruns = overruns_,
            .run_ms = run_ms_,
            .held_ms = held_ms_,
            .tick_ms = times};
  }

  Inbox inbox;
  std::atomic<bool> past_last_tick{false};

 private:
  void begin() {
    const auto begun = Clock::now();
    compile_ms_ = simulation_.compile_ms();
    if (plan_.set_up) simulation_.setup();
    inbox.start_after(simulation_.tick());
    publish();
    account(Clock::now() - begun);
    check_script(simulation_, inbox.script(), plan_.ticks);
  }

  [[nodiscard]] bool is_last_tick() const {
    return (plan_.ticks && simulation_.tick() >= *plan_.ticks) || simulation_.stopped();
  }

  // Serves other threads until the next tick is due. False if there is to be none.
  bool wait_for_turn() {
    if (!pacer_.paced() && !needs_attention_.load(std::memory_order_relaxed)) return true;
    std::unique_lock lock(mutex_);
    while (true) {
      needs_attention_ = false;
      serve(lock);
      if (controls_.stopping) return false;
      if (controls_.pace_changed) pacer_.restart(controls_.rate, Clock::now());
      controls_.pace_changed = false;
      if (controls_.steps > 0) {
        --controls_.steps;
        needs_attention_ = true;
        return true;
      }

      const auto steered = [&] { return needs_attention_.load(); };
      if (controls_.paused) {
        steered_.wait(lock, steered);
        continue;
      }
      if (Clock::now() >= pacer_.due()) return true;
      const bool woken_early = steered_.wait_until(lock, pacer_.due(), steered);
      if (!woken_early) return true;
    }
  }

  // Runs the jobs that wait, without the lock, since a job may steer the run.
  void serve(std::unique_lock<std::mutex>& lock) {
    const std::vector<Job> jobs = std::exchange(controls_.jobs, {});
    const bool again = std::exchange(controls_.refresh, false);
    const bool comes_to_rest = controls_.paused && controls_.steps == 0;
    lock.unlock();
    for (const Job& job : jobs) job(simulation_);
    if (again || comes_to_rest) {
      for (Channel& channel : channels_) channel.bring_up_to_date(simulation_, again);
    }
    lock.lock();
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

  [[nodiscard]] bool is_stopping() const {
    if (!needs_attention_.load(std::memory_order_relaxed)) return false;
    const std::scoped_lock lock(mutex_);
    return controls_.stopping;
  }

  void finish() {
    if (!plan_.goes_on) simulation_.finish();
  }

  void publish() {
    if (plan_.after_tick) plan_.after_tick(stepper_.outcomes());
    if (is_last_tick() || is_stopping()) finish();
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

  void end() {
    stepper_.close();
    const std::scoped_lock lock(after_the_end_);
    std::vector<Job> jobs;
    steer([&](Controls& controls) {
      controls.ended = true;
      jobs.swap(controls.jobs);
    });
    for (const Job& job : jobs) job(simulation_);
  }

  Simulation& simulation_;
  const RunPlan plan_;
  Stepper stepper_;

  mutable std::mutex mutex_;
  std::condition_variable steered_;
  Controls controls_;
  std::atomic<bool> needs_attention_{true};  // Spares a run that nobody steers the lock.
  std::recursive_mutex after_the_end_;       // Then jobs run on their senders' threads, one at a time.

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

Admission Runner::submit(protocol::Command command, OnOutcome done) {
  return loop_->inbox.submit({std::move(command), std::move(done)});
}

bool Runner::post(Job job) { return loop_->post(std::move(job), true); }

void Runner::between_ticks(const Job& job) {
  const auto task = std::make_shared<std::packaged_task<void(Simulation&)>>(job);
  std::future<void> result = task->get_future();
  loop_->post([task](Simulation& simulation) { (*task)(simulation); }, false);
  result.get();
}

void Runner::set_paused(bool paused) {
  loop_->steer([&](Controls& controls) {
    controls.pace_changed |= controls.paused != paused;
    controls.paused = paused;
    controls.steps = 0;
  });
}

void Runner::step(int64_t ticks) {
  loop_->steer([&](Controls& controls) {
    controls.paused = true;
    controls.steps += ticks;
  });
}

void Runner::set_rate(double ticks_a_second) {
  loop_->steer([&](Controls& controls) {
    controls.pace_changed |= controls.rate != ticks_a_second;
    controls.rate = ticks_a_second;
  });
}

void Runner::refresh() {
  loop_->steer([](Controls& controls) { controls.refresh = true; });
}

void Runner::stop() { loop_->stop(); }

protocol::RunStats Runner::stats() const { return loop_->stats(); }

bool Runner::is_past_last_tick() const { return loop_->past_last_tick; }

}  // namespace skein::engine
