#include "engine/watchdog.h"

#include <algorithm>
#include <mutex>

namespace skein::engine {

Watchdog::Watchdog(double seconds, std::atomic<runtime::Halt>& halt) {
  if (seconds <= 0) return;
  thread_ = std::jthread([this, seconds, &halt](const std::stop_token& stop) {
    // Naps are counted, not timed, so a process that was suspended is not taken for one that is stuck.
    const double nap = std::min(seconds / 8, 0.1);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    uint64_t seen = 0;
    for (double waited = 0;
         !never.wait_for(lock, stop, std::chrono::duration<double>(nap), [&] { return stop.stop_requested(); });) {
      const uint64_t stretch = stretch_;
      waited = stretch % 2 == 1 && std::exchange(seen, stretch) == stretch ? waited + nap : 0;
      if (runtime::Halt none = runtime::Halt::none; waited >= seconds)
        halt.compare_exchange_strong(none, runtime::Halt::timeout);
    }
  });
}

}  // namespace skein::engine
