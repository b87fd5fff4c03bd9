#pragma once

#include <atomic>
#include <chrono>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

namespace skein {

/// While one lives, the process's spans of work go to a file in Chrome's trace format. Only one may live at a time.
/// Threads: any may make spans, and all spans must end before it does.
class Timeline {
 public:
  using Clock = std::chrono::steady_clock;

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
      if (timeline_ != nullptr) start_ = Clock::now();
    }
    Span(const Span&) = delete;
    ~Span() {
      if (timeline_ != nullptr) timeline_->add(name_, start_, piece_);
    }

   private:
    Timeline* timeline_ = current_.load(std::memory_order_acquire);
    std::string_view name_;
    bool piece_;
    Clock::time_point start_;
  };

 private:
  struct Event {
    std::string name;
    Clock::time_point start;
    Clock::time_point end;
  };

  void add(std::string_view name, Clock::time_point start, bool piece);
  void write(int thread, const Event& event);
  void finish();

  static inline std::atomic<Timeline*> current_{nullptr};
  const Clock::time_point origin_ = Clock::now();
  std::string path_;
  std::mutex mutex_;
  std::ofstream file_;
  int error_ = 0;                ///< The errno of the first write that failed.
  std::map<int, Event> pieces_;  ///< By thread: those that may yet grow.
};

}  // namespace skein
