#pragma once

#include <atomic>
#include <memory>

#include "runtime/runtime.h"

namespace skein::engine {

/// Halts a run when one stretch of work takes too long.
/// Threads: one at a time may make stretches. One thread watches for all the watchdogs that have the same limit.
class Watchdog {
 public:
  /// No limit if `seconds` is 0. Throws Fault if that thread cannot be started.
  Watchdog(double seconds, std::atomic<runtime::Halt>& halt);
  Watchdog(const Watchdog&) = delete;
  ~Watchdog();

  /// Times the work done while it lives. Inside another it does nothing.
  class Stretch {
   public:
    explicit Stretch(Watchdog& dog) : dog_(dog), outermost_(!is_running(dog.edges_)) { mark_edge(); }
    Stretch(const Stretch&) = delete;
    ~Stretch() { mark_edge(); }

   private:
    // Only one thread writes the count, so it needs no atomic addition.
    void mark_edge() {
      if (!outermost_) return;
      const uint64_t edges = dog_.edges_.load(std::memory_order_relaxed);
      dog_.edges_.store(edges + 1, std::memory_order_relaxed);
    }

    Watchdog& dog_;
    const bool outermost_;
  };

 private:
  class Watcher;

  [[nodiscard]] static bool is_running(uint64_t edges) { return edges % 2 == 1; }

  /// How often a stretch has begun or ended. Counting costs a tick less than reading the clock would.
  std::atomic<uint64_t> edges_{0};
  std::atomic<runtime::Halt>& halt_;
  std::shared_ptr<Watcher> watcher_;  ///< Null if there is no limit.
};

}  // namespace skein::engine
