#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <thread>

#include "runtime/runtime.h"

namespace skein::engine {

/// Halts a run when one stretch of work takes too long.
class Watchdog {
 public:
  /// No limit if `seconds` is 0.
  Watchdog(double seconds, std::atomic<runtime::Halt>& halt);

  /// Times the work done while it lives. Inside another it does nothing.
  class Stretch {
   public:
    explicit Stretch(Watchdog& dog) : dog_(dog), outermost_(dog.stretch_ % 2 == 0) { count(); }
    Stretch(const Stretch&) = delete;
    ~Stretch() { count(); }

   private:
    void count() {
      dog_.stretch_.store(dog_.stretch_.load(std::memory_order_relaxed) + (outermost_ ? 1 : 0),
                          std::memory_order_relaxed);
    }
    Watchdog& dog_;
    bool outermost_;
  };

 private:
  std::atomic<uint64_t> stretch_{0};  ///< Odd while one is running. Counting costs a tick less than reading the clock.
  std::jthread thread_;
};

}  // namespace skein::engine
