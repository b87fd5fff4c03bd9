#pragma once

#include "record/recording.h"
#include "serve/playback.h"

namespace skein::live {

/// A recording as the viewer plays it. The recording must outlive the reel.
[[nodiscard]] inline serve::Reel reel_of(const record::Recording& recording) {
  serve::Reel reel{recording.schema(), recording.frame_ticks(), [&](int64_t tick) { return recording.frame(tick); }};
  recording.for_each_metrics([&](const protocol::Frame& frame) { reel.history.add(frame.tick, frame.metrics); });
  return reel;
}

}  // namespace skein::live
