#include "engine/watchdog.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>

#include "base/fault.h"

namespace skein::engine {

Watchdog::Watchdog(double seconds, std::atomic<runtime::Halt>& halt) {
  if (seconds <= 0) return;
  try {
    thread_ = std::jthread([this, seconds, &halt](const std::stop_token& stop) { watch(stop, seconds, halt); });
  } catch (const std::system_error&) {
    throw Fault(
        "cannot start the thread that watches for a timeout\n"
        "The process may have no more threads or memory: see `ulimit -u`, `ulimit -v` and any container's limits.");
  }
}

// Naps are counted, not timed, so a process that was suspended is not taken for one that is stuck.
void Watchdog::watch(const std::stop_token& stop, double seconds, std::atomic<runtime::Halt>& halt) const {
  constexpr double kFewestNaps = 8;
  constexpr double kLongestNapSeconds = 0.1;
  const std::chrono::duration<double> nap(std::min(seconds / kFewestNaps, kLongestNapSeconds));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any only_for_stopping;

  uint64_t edges_before = 0;
  double waited = 0;
  while (true) {
    only_for_stopping.wait_for(lock, stop, nap, [] { return false; });
    if (stop.stop_requested()) return;

    const uint64_t edges = edges_;
    const bool same_stretch = is_running(edges) && edges == edges_before;
    edges_before = edges;
    waited = same_stretch ? waited + nap.count() : 0;
    if (waited < seconds) continue;

    runtime::Halt none = runtime::Halt::none;  // An earlier reason to stop stands.
    halt.compare_exchange_strong(none, runtime::Halt::timeout);
  }
}

}  // namespace skein::engine
