#pragma once

#include <optional>
#include <string>

#include "run/remote.h"
#include "run/summary.h"

namespace skein::run {

struct Replayed {
  Summary summary;
  std::optional<std::string> other_release;  ///< The release that made the recording, if it is not this one.
};

/// Runs a recording again, and checks every tick's hash. Of `options`, only what cannot change a result is used.
/// Failure: throws a Fault that says where the two runs part.
[[nodiscard]] Replayed replay(const std::string& file, const engine::Options& options, Remote& remote);

}  // namespace skein::run
