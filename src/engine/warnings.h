#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "base/fault.h"

namespace skein::engine {

/// Tells a model's author of what is probably a mistake, once for each line and cause.
/// Threads: any number may call, and the sink hears from one at a time.
class Warnings {
 public:
  /// It may be empty.
  using Sink = std::function<void(const std::string&)>;

  explicit Warnings(Sink sink) : sink_(std::move(sink)) {}

  /// Lines of `cause` after the first give the way out.
  void add(const Place& place, std::string_view cause);

 private:
  const Sink sink_;
  std::mutex mutex_;
  std::set<std::string> given_;
};

}  // namespace skein::engine
