#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "protocol/command.h"
#include "protocol/frame.h"

namespace skein::protocol {

/// What one tick did.
struct Update {
  std::shared_ptr<const Frame> frame;
  std::vector<Outcome> commands;  ///< Those tried in this tick, in order.
};

enum class Delivery : uint8_t {
  lossless,   ///< Every update, on a thread of its own. A full backlog holds the tick back.
  newest,     ///< On a thread of its own, skipping ticks while it is busy. It always gets the tick that a run rests on.
  immediate,  ///< Every update, on the tick's thread: for work that costs less than handing it over.
};

/// Watches a run, from the tick that it starts at, and cannot change it.
/// Threads: `request` and `closing_request` are called on the tick's thread, perhaps during `observe`. The other
///          calls come one at a time and in order. In lockstep everything is on the tick's thread.
/// Failure: what an observer throws ends the run, and the runner throws it on. That observer is not called again.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  [[nodiscard]] virtual Delivery delivery() const = 0;
  /// How many updates may wait for a lossless observer. Asked at each tick, on the tick's thread.
  [[nodiscard]] virtual size_t backlog() const { return 8; }

  /// What to copy from the tick that has just ended; nothing skips it. Must be quick.
  [[nodiscard]] virtual std::optional<FrameRequest> request(int64_t /*tick*/) { return FrameRequest{}; }
  virtual void observe(const Update& update) = 0;
  /// Follows `observe` when no other update is waiting.
  virtual void caught_up() {}

  /// What to copy from the last tick for `finish`, once it is known to be the last.
  [[nodiscard]] virtual FrameRequest closing_request() { return {}; }
  /// The run is over and every update has been observed. `last` is null if it ended in a fault.
  virtual void finish(const std::shared_ptr<const Frame>& /*last*/) {}
};

}  // namespace skein::protocol
