#include "cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "cli/run_options.h"
#include "cli/summary.h"

namespace skein::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kLookEvery = 50ms;
constexpr auto kQuietStart = 300ms;
constexpr auto kEcho = 300ms;  // `timeout` and `make` pass on a signal that the process group has had already.
constexpr auto kPatience = 3s;
constexpr int kBarWidth = 24;

std::atomic<int> signals_caught{0};

void catch_signal(int /*signal*/) { ++signals_caught; }

void draw(const std::string& line) { (void)std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr); }

class Watch {
 public:
  Watch(engine::Simulation& simulation, engine::Runner& runner, std::optional<int64_t> last_tick)
      : simulation_(simulation), runner_(runner), last_tick_(last_tick), first_tick_(simulation.tick()) {}

  void until(const std::stop_token& over) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any rest;
    while (!rest.wait_for(lock, over, kLookEvery, [&] { return over.stop_requested(); })) {
      answer_signals();
      if (shows_progress_ && !asked_at_ && Clock::now() - begun_ > kQuietStart) show_progress();
    }
    if (drawn_) draw("");
  }

 private:
  void answer_signals() {
    const auto now = Clock::now();
    if (!asked_at_) {
      if (signals_caught == 0) return;
      asked_at_ = now;
      runner_.stop();
    }
    const auto waited = now - *asked_at_;
    if (waited < kEcho) {
      first_signals_ = signals_caught;
    } else if (!told_) {
      print_warning("Stopping after this tick. Press Ctrl-C again to give it up.");
      told_ = true;
    } else if (signals_caught > first_signals_ + 1) {
      (void)std::signal(SIGINT, SIG_DFL);  // Stuck outside the model, as on a pipe that nobody reads.
      (void)std::raise(SIGINT);
    } else if (signals_caught > first_signals_ || waited > kPatience) {
      simulation_.interrupt();
    }
  }

  void show_progress() {
    const int64_t tick = runner_.stats().tick;
    const double seconds = std::chrono::duration<double>(Clock::now() - begun_).count();
    draw(progress_text(tick, last_tick_, static_cast<double>(tick - first_tick_) / seconds, "ticks"));
    drawn_ = true;
  }

  engine::Simulation& simulation_;
  engine::Runner& runner_;
  std::optional<int64_t> last_tick_;
  int64_t first_tick_;
  Clock::time_point begun_ = Clock::now();
  std::optional<Clock::time_point> asked_at_;
  int first_signals_ = 0;
  bool shows_progress_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  bool told_ = false;
};

}  // namespace

Terminal::Terminal() {
  signals_caught = 0;
  struct sigaction action{};
  action.sa_handler = catch_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &old_interrupt_);
  sigaction(SIGTERM, &action, &old_terminate_);
}

Terminal::~Terminal() {
  sigaction(SIGINT, &old_interrupt_, nullptr);
  sigaction(SIGTERM, &old_terminate_, nullptr);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it relies on the handlers that the object holds.
bool Terminal::run(engine::Simulation& simulation, engine::Runner& runner, std::optional<int64_t> last_tick) {
  Watch watch(simulation, runner, last_tick);
  const std::jthread watcher([&](const std::stop_token& over) { watch.until(over); });
  runner.run();
  return signals_caught > 0;
}

std::string progress_text(int64_t done, std::optional<int64_t> total, double a_second, const std::string& unit) {
  const std::string speed = fmt::format("{:.{}f} {}/s", a_second, a_second < 10 ? 1 : 0, unit);
  if (!total) return fmt::format("{} {}  {}  Ctrl-C stops", done, unit, speed);
  const double share = *total > 0 ? std::min(1.0, static_cast<double>(done) / static_cast<double>(*total)) : 1;
  const std::string bar(static_cast<size_t>(share * kBarWidth), '=');
  const std::string left =
      a_second > 0 && done < *total
          ? fmt::format("  {} left", duration_text(1000 * std::ceil(static_cast<double>(*total - done) / a_second)))
          : "";
  return fmt::format("[{:<{}}] {} of {}  {}{}", bar, kBarWidth, done, *total, speed, left);
}

}  // namespace skein::cli
