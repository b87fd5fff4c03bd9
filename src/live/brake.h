#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>

namespace skein::live {

/// Lets another thread cut short a load or a tick that is holding things up, and nothing else.
/// Threads: one makes stretches; `pull` from any.
class Brake {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Work : uint8_t { loading, tick };

  /// While it lives, the brake acts on this interrupter.
  class Stretch {
   public:
    Stretch(Brake& brake, Work work, std::stop_source& interrupter);
    Stretch(const Stretch&) = delete;
    Stretch& operator=(const Stretch&) = delete;
    ~Stretch();

   private:
    Brake& brake_;
  };

  /// Cuts short the work that is under way, if it is of that sort and has gone on for so long.
  void pull(Work work, Clock::duration after = {});
  /// Of those that came to their own end.
  [[nodiscard]] Clock::duration longest_tick() const;

 private:
  mutable std::mutex mutex_;
  std::stop_source* interrupter_ = nullptr;
  Work work_ = Work::loading;
  Clock::time_point begun_;
  Clock::duration longest_tick_{};
};

}  // namespace skein::live
