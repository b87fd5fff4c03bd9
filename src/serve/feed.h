#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/fault.h"
#include "protocol/frame.h"
#include "serve/history.h"

namespace skein::serve {

enum class Phase : uint8_t { loading, running, paused, ended, failed };

/// What the page shows besides frames.
struct State {
  std::string title;
  uint64_t seed = 1;
  Phase phase = Phase::loading;
  double rate = 0;
  std::optional<std::pair<int64_t, int64_t>> recording;  ///< Its first and last ticks.
  std::optional<Fault> fault;
  std::string notice;  ///< The latest passing message.
  uint64_t notices = 0;
};

/// Where a host leaves the newest of everything for the server, and learns which columns viewers are waiting for.
/// Threads: any. No call waits for a viewer.
class Feed {
 public:
  /// Each serial rises when what it follows is replaced.
  struct Snapshot {
    std::shared_ptr<const protocol::Schema> schema;
    uint64_t run = 0;
    std::shared_ptr<const State> state = std::make_shared<State>();
    uint64_t state_serial = 1;
    std::shared_ptr<const protocol::Frame> frame;
    uint64_t frame_serial = 0;
  };

  /// Starts another run, with no frame yet. A recording knows its history beforehand.
  void begin(std::shared_ptr<const protocol::Schema> schema, History history = {});
  void publish(std::shared_ptr<const protocol::Frame> frame);
  void update(const std::function<void(State&)>& change);
  void notify(const std::string& notice);

  /// The columns to put in the next frame: none while no viewer is ready for one.
  [[nodiscard]] protocol::FrameRequest demand() const;
  /// Whether the last frame lacks some of them.
  [[nodiscard]] bool is_lacking() const;
  [[nodiscard]] Snapshot snapshot() const;

  // The rest is the server's side. A `run` that is over is ignored.

  /// `wake` is called under the feed's lock whenever there is news for a viewer.
  void listen(std::function<void()> wake);
  /// Empty if no viewer is ready for a frame.
  void set_demand(uint64_t run, std::optional<protocol::FrameRequest> demand);
  [[nodiscard]] History::News read_history(uint64_t run, History::Cursor& cursor) const;

 private:
  mutable std::mutex mutex_;
  Snapshot now_;
  History history_;
  std::optional<protocol::FrameRequest> demand_;
  std::function<void()> wake_;
};

/// Whether a frame holds every column of a request.
[[nodiscard]] bool covers(const protocol::Frame& frame, const protocol::FrameRequest& request);

}  // namespace skein::serve
