#include "base/timeline.h"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "base/fault.h"

namespace skein {

Timeline::Timeline(const std::string& path) : file_(path) {
  if (!file_) throw Fault("cannot write this file: " + std::generic_category().message(errno), {path});
  file_ << R"([{"name":"process_name","ph":"M","pid":1,"args":{"name":"skein"}})";
  current_ = this;
}

Timeline::~Timeline() {
  current_ = nullptr;
  for (const auto& [thread, piece] : pieces_) write(thread, piece);
  file_ << "]\n";
}

void Timeline::add(std::string_view name, Clock::time_point start, bool piece) {
  constexpr std::chrono::microseconds kGap(10);
  thread_local const int thread = gettid();
  Event event{std::string(name), start, Clock::now()};
  const std::scoped_lock lock(mutex_);
  if (const auto last = pieces_.find(thread); last != pieces_.end()) {
    if (piece && last->second.name == name && start - last->second.end < kGap)
      event.start = last->second.start;
    else
      write(thread, last->second);
    pieces_.erase(last);
  }
  if (piece)
    pieces_[thread] = std::move(event);
  else
    write(thread, event);
}

void Timeline::write(int thread, const Event& event) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  std::string name;
  for (const char c : event.name)
    name += c == '"' || c == '\\' || (c >= 0 && c < ' ') ? fmt::format("\\u{:04x}", int(c)) : std::string(1, c);
  file_ << ",\n"
        << fmt::format(R"({{"name":"{}","ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f}}})", name, thread,
                       Microseconds(event.start - origin_).count(), Microseconds(event.end - event.start).count());
}

}  // namespace skein
