#include "base/timeline.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "base/fault.h"

namespace skein {
namespace {

Fault unwritable(const std::string& path, int error) {
  return Fault("cannot write this file: " + std::generic_category().message(error), {path});
}

// Threads are numbered from 1, in the order in which they first end a span.
int thread_number() {
  static std::atomic<int> next{1};
  thread_local const int number = next.fetch_add(1);
  return number;
}

std::string escaped_for_json(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || letter == '"' || letter == '\\') {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      out += letter;
    }
  }
  return out;
}

}  // namespace

Timeline::Timeline(const std::string& path) : path_(path), file_(path) {
  if (!file_) throw unwritable(path, errno);
  file_ << R"([{"name":"process_name","ph":"M","pid":1,"args":{"name":"skein"}})";
  current_ = this;
}

Timeline::~Timeline() { finish(); }

void Timeline::close() {
  finish();
  if (error_ != 0) throw unwritable(path_, error_);
}

void Timeline::finish() {
  if (!file_.is_open()) return;
  current_ = nullptr;
  for (const auto& [thread, piece] : pieces_) write(thread, piece);
  file_ << "]\n";
  file_.close();
  if (!file_ && error_ == 0) error_ = errno;
}

Timeline::Moment Timeline::read_clock() const {
  Moment moment{Clock::now(), last_change_.in_parallel};
  if (loops_running_ > 0) moment.in_parallel += moment.time - last_change_.time;
  return moment;
}

Timeline::Moment Timeline::now() {
  const std::scoped_lock lock(clock_mutex_);
  return read_clock();
}

void Timeline::count_loops(int change) {
  const std::scoped_lock lock(clock_mutex_);
  last_change_ = read_clock();
  loops_running_ += change;
}

// A piece is held back until the thread's next span, which either lengthens it or has it written.
void Timeline::add(std::string_view name, Moment start, bool piece) {
  constexpr std::chrono::microseconds kLongestGap(10);
  const int thread = thread_number();
  Event event{std::string(name), start, now(), piece};

  const std::scoped_lock lock(mutex_);
  const auto held = pieces_.find(thread);
  if (held != pieces_.end()) {
    const Event& last = held->second;
    const bool joins = piece && last.name == name && start.time - last.end.time < kLongestGap;
    if (joins) {
      event.start = last.start;
    } else {
      write(thread, last);
    }
    pieces_.erase(held);
  }

  if (piece) {
    pieces_[thread] = std::move(event);
  } else {
    write(thread, event);
  }
}

void Timeline::write(int thread, const Event& event) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const double start = Microseconds(event.start.time - origin_).count();
  const double duration = Microseconds(event.end.time - event.start.time).count();
  file_ << ",\n"
        << fmt::format(R"({{"name":"{}","ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f})",
                       escaped_for_json(event.name), thread, start, duration);
  if (!event.piece) {
    const double in_parallel = Microseconds(event.end.in_parallel - event.start.in_parallel).count();
    const double serial_share = duration > 0 ? 1 - in_parallel / duration : 1;
    file_ << fmt::format(R"(,"args":{{"serial_share":{:.4f}}})", serial_share);
  }
  file_ << "}";
  if (!file_ && error_ == 0) error_ = errno;
}

}  // namespace skein
