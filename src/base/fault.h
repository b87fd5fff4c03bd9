#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>

namespace skein {

/// A line of a user's file. Line 0 is the file as a whole; an empty file name is nowhere.
struct Place {
  std::string file;
  int line = 0;
};

/// Something wrong in a model or its input, in the terms of its author. Bugs of ours are std::logic_error.
class Fault : public std::exception {
 public:
  explicit Fault(std::string cause, Place place = {}) : cause(std::move(cause)), place(std::move(place)) {}

  /// The whole report: place and cause, the source line, what was running, and the way out.
  /// Lifetime: until the next call. Threads: one at a time, since it builds the text.
  [[nodiscard]] const char* what() const noexcept override;

  std::string cause;  ///< Lines after the first give the way out.
  Place place;
  std::string source_line;
  std::string rule;   ///< "module 'fly'", "setup", "metric 'x'"
  std::string agent;  ///< "bird/17"
  int64_t tick = -1;
  std::string traceback;

 private:
  mutable std::string report_;
};

/// The shortest text that reads back as exactly this number.
[[nodiscard]] std::string number_text(double value);

/// The name that `wanted` is probably a slip for, or "" if none is close. It is never `wanted` itself.
/// Order: of names that are equally close, the first.
[[nodiscard]] std::string nearest_name(std::string_view wanted, std::span<const std::string> names);

}  // namespace skein
