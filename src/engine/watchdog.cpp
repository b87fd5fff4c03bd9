#include "engine/watchdog.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/fault.h"
#include "platform/process.h"

namespace skein::engine {

// A thread that looks at some watchdogs now and then. It ends with the last of them.
class Watchdog::Watcher {
 public:
  explicit Watcher(double seconds)
      : seconds_(seconds), thread_([this](const std::stop_token& stop) { keep_watch(stop); }) {}

  // The child of a fork has none of its parent's threads, so it starts its own.
  [[nodiscard]] static std::shared_ptr<Watcher> shared(double seconds) {
    using Key = std::pair<int64_t, double>;
    static std::mutex mutex;
    static auto& watchers = *new std::map<Key, std::weak_ptr<Watcher>>;  // A host's simulation may outlive our statics.
    const std::scoped_lock lock(mutex);
    std::erase_if(watchers, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Watcher>& known = watchers[{platform::process_id(), seconds}];
    std::shared_ptr<Watcher> watcher = known.lock();
    if (!watcher) watcher = std::make_shared<Watcher>(seconds);
    known = watcher;
    return watcher;
  }

  void add(Watchdog& dog) {
    const std::scoped_lock lock(mutex_);
    watched_[&dog] = {};
  }

  void remove(Watchdog& dog) {
    const std::scoped_lock lock(mutex_);
    watched_.erase(&dog);
  }

 private:
  struct Seen {
    uint64_t edges = 0;
    double waited = 0;
  };

  // Naps are counted, not timed, so a process that was suspended is not taken for one that is stuck.
  void keep_watch(const std::stop_token& stop) {
    constexpr double kFewestNaps = 8;
    constexpr double kLongestNapSeconds = 0.1;
    const std::chrono::duration<double> nap(std::min(seconds_ / kFewestNaps, kLongestNapSeconds));
    std::unique_lock lock(mutex_);
    std::condition_variable_any only_for_stopping;
    while (true) {
      only_for_stopping.wait_for(lock, stop, nap, [] { return false; });
      if (stop.stop_requested()) return;
      for (auto& [dog, seen] : watched_) look_at(*dog, seen, nap.count());
    }
  }

  void look_at(Watchdog& dog, Seen& seen, double napped) const {
    const uint64_t edges = dog.edges_;
    const bool same_stretch = is_running(edges) && edges == seen.edges;
    seen = {edges, same_stretch ? seen.waited + napped : 0};
    if (seen.waited < seconds_) return;

    runtime::Halt none = runtime::Halt::none;  // An earlier reason to stop stands.
    dog.halt_.compare_exchange_strong(none, runtime::Halt::timeout);
  }

  const double seconds_;
  std::mutex mutex_;  // Guards the next.
  std::map<Watchdog*, Seen> watched_;
  std::jthread thread_;
};

Watchdog::Watchdog(double seconds, std::atomic<runtime::Halt>& halt) : halt_(halt) {
  if (seconds <= 0) return;
  try {
    watcher_ = Watcher::shared(seconds);
  } catch (const std::system_error&) {
    throw Fault(
        "cannot start the thread that watches for a timeout\n"
        "The process may have no more threads or memory: see `ulimit -u`, `ulimit -v` and any container's limits.");
  }
  watcher_->add(*this);
}

Watchdog::~Watchdog() {
  if (watcher_) watcher_->remove(*this);
}

}  // namespace skein::engine
