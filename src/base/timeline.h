#pragma once

#include <atomic>
#include <chrono>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

namespace skein {

/// While one lives, the process's spans of work go to a file in Chrome's trace format. Only one may live at a time.
/// Each span that is no piece gives its `serial_share`: the part of its time in which no parallel loop was running.
/// Threads: any may make spans, and all spans must end before it does.
class Timeline {
 public:
  using Clock = std::chrono::steady_clock;

  struct Moment {
    Clock::time_point time;
    Clock::duration in_parallel;  ///< For how long, by then, some parallel loop had been running.
  };

  /// Throws Fault if the file cannot be written.
  explicit Timeline(const std::string& path);
  Timeline(const Timeline&) = delete;
  ~Timeline();

  /// Ends the file, after which spans are dropped. Throws Fault if any of it could not be written; the destructor
  /// ends it too, but cannot say so. All spans must have ended.
  void close();

  /// The work of one thread, from here to the end of the scope. `name` must last that long.
  class Span {
   public:
    /// A `piece` is joined to the piece of the same name just before it.
    explicit Span(std::string_view name, bool piece = false) : name_(name), piece_(piece) {
      if (timeline_ != nullptr) start_ = timeline_->now();
    }
    Span(const Span&) = delete;
    ~Span() {
      if (timeline_ != nullptr) timeline_->add(name_, start_, piece_);
    }

   private:
    Timeline* timeline_ = current_.load(std::memory_order_acquire);
    std::string_view name_;
    bool piece_;
    Moment start_;
  };

  /// A loop that would use as many threads as there are, from here to the end of the scope.
  class ParallelLoop {
   public:
    /// It does nothing unless `is_parallel`.
    explicit ParallelLoop(bool is_parallel)
        : timeline_(is_parallel ? current_.load(std::memory_order_acquire) : nullptr) {
      if (timeline_ != nullptr) timeline_->count_loops(1);
    }
    ParallelLoop(const ParallelLoop&) = delete;
    ~ParallelLoop() {
      if (timeline_ != nullptr) timeline_->count_loops(-1);
    }

   private:
    Timeline* timeline_;
  };

 private:
  struct Event {
    std::string name;
    Moment start;
    Moment end;
    bool piece;
  };

  Moment now();
  [[nodiscard]] Moment read_clock() const;
  void count_loops(int change);
  void add(std::string_view name, Moment start, bool piece);
  void write(int thread, const Event& event);
  void finish();

  static inline std::atomic<Timeline*> current_{nullptr};
  const Clock::time_point origin_ = Clock::now();
  std::string path_;
  std::mutex mutex_;
  std::ofstream file_;
  int error_ = 0;                ///< The errno of the first write that failed.
  std::map<int, Event> pieces_;  ///< By thread: those that may yet grow.
  std::mutex clock_mutex_;       ///< Guards the two below.
  int loops_running_ = 0;
  Moment last_change_{origin_, {}};  ///< Of that number.
};

}  // namespace skein
