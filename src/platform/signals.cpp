#include "platform/signals.h"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <tuple>

namespace skein::platform {
namespace {

std::atomic<int> signals_caught{0};
std::atomic<int> latest_signal{SIGINT};
std::string_view parting_note;

[[noreturn]] void die_by(int signal) {
  std::ignore = std::signal(signal, SIG_DFL);
#if __has_include(<unistd.h>)
  // A signal is held back while its own handler runs.
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, signal);
  pthread_sigmask(SIG_UNBLOCK, &held, nullptr);
#endif
  std::ignore = std::raise(signal);

  // The first process of a container survives its own signals. This is the status that a shell would have shown.
  constexpr int kKilledBySignal = 128;
  std::_Exit(kKilledBySignal + signal);
}

void count_signal(int signal) {
  latest_signal = signal;
  ++signals_caught;
}

void say_farewell(int signal) {
#if __has_include(<unistd.h>)
  std::ignore = write(STDERR_FILENO, parting_note.data(), parting_note.size());
#endif
  die_by(signal);
}

}  // namespace

// glibc's `signal` keeps the handler in place, and restarts the calls that it breaks into.
StopSignals::StopSignals() {
  signals_caught = 0;
  old_interrupt_ = std::signal(SIGINT, count_signal);
  old_terminate_ = std::signal(SIGTERM, count_signal);
}

StopSignals::~StopSignals() {
  std::ignore = std::signal(SIGINT, old_interrupt_);
  std::ignore = std::signal(SIGTERM, old_terminate_);
}

int StopSignals::count() const { return signals_caught; }

void StopSignals::obey() const { die_by(latest_signal); }

void leave_on_stop_signal(std::string_view note) {
  parting_note = note;
  std::ignore = std::signal(SIGINT, say_farewell);
  std::ignore = std::signal(SIGTERM, say_farewell);
}

void survive_file_size_limit() {
#ifdef SIGXFSZ
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
#endif
}

}  // namespace skein::platform
