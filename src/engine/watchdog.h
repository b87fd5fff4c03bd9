#pragma once

#include <atomic>
#include <thread>

#include "runtime/runtime.h"

namespace skein::engine {

/// Halts a run when one stretch of work takes too long.
/// Threads: one at a time may make stretches. It has a thread of its own to watch them.
class Watchdog {
 public:
  /// No limit if `seconds` is 0. Throws Fault if its thread cannot be started.
  Watchdog(double seconds, std::atomic<runtime::Halt>& halt);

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
  [[nodiscard]] static bool is_running(uint64_t edges) { return edges % 2 == 1; }
  void watch(const std::stop_token& stop, double seconds, std::atomic<runtime::Halt>& halt) const;

  /// How often a stretch has begun or ended. Counting costs a tick less than reading the clock would.
  std::atomic<uint64_t> edges_{0};
  std::jthread thread_;
};

}  // namespace skein::engine
