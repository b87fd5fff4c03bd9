#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "run/remote.h"
#include "run/summary.h"

namespace skein::run {

/// How a resumed run gets back to where its recording ends.
struct WayBack {
  int64_t tick = 0;                   ///< Where it is going.
  std::optional<int64_t> checkpoint;  ///< The tick that it restores. Empty: it replays from the start.
  std::string obstacle;               ///< Why it replays from the start.
};

struct ResumeRequest {
  std::string recording;
  int64_t ticks = 0;      ///< The tick to stop at. If the recording has it already, nothing is added.
  engine::Options model;  ///< Only what cannot change a result is used.
  /// Called before the replaying, which may be long. May be empty.
  std::function<void(const WayBack&)> on_way_back;
};

/// Goes on with a recorded run, and adds the new ticks to its recording.
/// Failure: throws Fault. The recording keeps every whole tick.
[[nodiscard]] Summary resume(const ResumeRequest& request, Remote& remote);

}  // namespace skein::run
