#include "cli/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "cli/run_options.h"
#include "cli/summary.h"
#include "platform/terminal.h"

namespace skein::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookEvery = 50ms;
constexpr auto kQuietStart = 300ms;
constexpr auto kEcho = 300ms;  // `timeout` and `make` pass on a signal that the process group has had already.
constexpr auto kPatience = 3s;
constexpr int kBarWidth = 24;

void draw(const std::string& line) { (void)std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr); }

}  // namespace

Terminal::Terminal() : watcher_([this](const std::stop_token& over) { watch(over); }) {}

void Terminal::close() {
  watcher_.request_stop();
  watcher_.join();
}

void Terminal::watch(const std::stop_token& over) {
  const bool shows_progress = platform::stderr_is_terminal();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any rest;
  while (!rest.wait_for(lock, over, kLookEvery, [&] { return over.stop_requested(); })) {
    answer_signals();
    if (shows_progress && !asked_at_) show_progress();
  }
  if (drawn_) draw("");
}

void Terminal::answer_signals() {
  const int signals = signals_.count();
  if (signals == 0) return;
  if (!asked_at_) {
    asked_at_ = Clock::now();
    remote_.stop();
  }

  const auto waited = Clock::now() - *asked_at_;
  if (waited < kEcho) {
    first_signals_ = signals;
  } else if (!told_) {
    print_warning("Stopping after this tick. Press Ctrl-C again to give it up.");
    told_ = true;
  } else if (signals > first_signals_ + 1) {
    signals_.obey();  // Stuck outside the model, as on a pipe that nobody reads.
  } else if (signals > first_signals_ || waited > kPatience) {
    remote_.interrupt();
  }
}

void Terminal::show_progress() {
  const std::optional<run::Remote::Progress> progress = remote_.progress();
  const bool worth_showing = progress && progress->elapsed > kQuietStart;
  if (worth_showing) {
    const auto done = static_cast<double>(progress->tick - progress->first_tick);
    draw(progress_text(progress->tick, progress->last_tick, done / progress->elapsed.count(), "ticks"));
  } else if (drawn_) {
    draw("");
  }
  drawn_ = worth_showing;
}

std::string progress_text(int64_t done, std::optional<int64_t> total, double a_second, const std::string& unit) {
  const int decimals = a_second < 10 ? 1 : 0;
  const std::string speed = fmt::format("{:.{}f} {}/s", a_second, decimals, unit);
  if (!total) return fmt::format("{} {}  {}  Ctrl-C stops", done, unit, speed);

  const double share = *total > 0 ? std::min(1.0, static_cast<double>(done) / static_cast<double>(*total)) : 1;
  const std::string bar(static_cast<size_t>(share * kBarWidth), '=');
  std::string line = fmt::format("[{:<{}}] {} of {}  {}", bar, kBarWidth, done, *total, speed);
  if (a_second > 0 && done < *total) {
    const double seconds_left = std::ceil(static_cast<double>(*total - done) / a_second);
    line += fmt::format("  {} left", duration_text(1000 * seconds_left));
  }
  return line;
}

}  // namespace skein::cli
