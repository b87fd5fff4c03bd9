#pragma once

#include <chrono>

#include "engine/simulation.h"
#include "script/script.h"

namespace skein::engine {

using Clock = std::chrono::steady_clock;

inline double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// What a rule did, or may do, to one resource.
struct Touch {
  int resource;
  int bits;  ///< runtime::Touch
};

/// What all the rules of one simulation share.
struct Context {
  explicit Context(Options given);

  [[nodiscard]] world::World& world() { return runtime.world; }
  [[nodiscard]] std::string halt_cause() const;
  /// What Lua has touched since this was last called.
  [[nodiscard]] std::vector<Touch> take_lua_touches();
  /// Ends a rule: says that its fields have changed, and settles births and deaths.
  void publish(std::span<const Touch> touches);

  Options options;
  const int lanes;
  runtime::Runtime runtime;
  script::Sources sources;
  std::map<std::string, const std::optional<double>*> metrics;
  double compile_ms = 0;
  script::Script script;
};

}  // namespace skein::engine
