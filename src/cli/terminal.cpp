#include "cli/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <system_error>

#include "cli/run_options.h"
#include "cli/summary.h"
#include "platform/draft.h"
#include "platform/terminal.h"

namespace skein::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookEvery = 40ms;
constexpr auto kQuietStart = 300ms;
constexpr auto kEcho = 300ms;       // `timeout` and `make` pass on a signal that the process group has had already.
constexpr auto kPatience = 1200ms;  // For the tick to finish.
constexpr auto kDeadline = 1800ms;
constexpr auto kExtraTime = 1s;
constexpr std::clock_t kSignOfWork = CLOCKS_PER_SEC / 50;  // Far more than watching takes in that time.
constexpr int kBarWidth = 24;

void draw(const std::string& line) { (void)std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr); }

// Standard error may be the very pipe that is stuck.
void say_without_waiting(const char* note) {
  try {
    std::thread([note] { print_warning(note); }).detach();
  } catch (const std::system_error&) {
    // There is no thread to spare, and stopping matters more than saying so.
  }
}

}  // namespace

Terminal::Terminal(Bar bar)
    : shows_bar_(bar == Bar::shown && platform::stderr_is_terminal()),
      watcher_([this](const std::stop_token& over) { watch(over); }) {}

void Terminal::hide_bar() {
  const std::scoped_lock lock(bar_mutex_);
  if (drawn_) draw("");
  drawn_ = false;
  shows_bar_ = false;
}

void Terminal::watch(const std::stop_token& over) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any rest;
  while (!rest.wait_for(lock, over, kLookEvery, [&] { return over.stop_requested(); })) {
    if (signals_.count() > 0) {
      answer_signals();
    } else {
      show_progress();
    }
  }
  hide_bar();
}

void Terminal::answer_signals() {
  const auto now = Clock::now();
  if (!stopping_) {
    if (!remote_.has_begun()) leave();
    stopping_ = Stopping{.asked_at = now, .deadline = now + kDeadline, .processor_time = std::clock()};
    remote_.stop();
  }

  const auto waited = now - stopping_->asked_at;
  if (waited < kEcho || stopping_->first_signals == 0) {
    stopping_->first_signals = signals_.count();
    return;
  }

  const bool writing = remote_.is_closing_outputs();
  if (!stopping_->told) {
    stopping_->told = true;
    say_without_waiting(writing ? "Writing the outputs. Press Ctrl-C again to give them up."
                                : "Stopping after this tick. Press Ctrl-C again to give it up.");
  }

  const bool insisted = signals_.count() > stopping_->first_signals;
  if (writing && !insisted) allow_time_for_writing();
  if (!writing && (insisted || waited > kPatience)) remote_.interrupt();
  if (now > stopping_->deadline) leave();
}

// A large dump is worth waiting for, and a blocked pipe is not. Only the first uses the processor.
void Terminal::allow_time_for_writing() {
  const std::clock_t processor_time = std::clock();
  if (processor_time - stopping_->processor_time < kSignOfWork) return;
  stopping_->processor_time = processor_time;
  stopping_->deadline = std::max(stopping_->deadline, Clock::now() + kExtraTime);
}

void Terminal::leave() const {
  platform::remove_drafts();
  signals_.obey();
}

void Terminal::show_progress() {
  const std::scoped_lock lock(bar_mutex_);
  if (!shows_bar_) return;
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
