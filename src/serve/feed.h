#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/fault.h"
#include "protocol/command.h"
#include "protocol/frame.h"
#include "serve/history.h"

namespace skein::serve {

enum class Phase : uint8_t { loading, running, paused, ended, failed };

/// Who makes the ticks: `skein view`, a file, or a program that hosts the run.
enum class Mode : uint8_t { live, recording, hosted };

/// The number that a recording has among the futures. Live ones count from 1.
inline constexpr int kRecordedFuture = 0;

/// One way that the run has gone.
struct FutureInfo {
  int number = 0;
  std::string cause;             ///< What makes it differ.
  int64_t fork = 0;              ///< The tick after which it does.
  std::optional<int64_t> first;  ///< The earliest that can be shown again. Empty if only its plots are left.
  int64_t last = 0;              ///< The frame's tick may be later.
  std::vector<int64_t> edits;    ///< The ticks after which it has another source.
};

/// What the page shows besides frames.
struct State {
  std::string title;
  uint64_t seed = 1;
  Phase phase = Phase::loading;
  Mode mode = Mode::live;
  double rate = 0;
  std::optional<std::pair<int64_t, int64_t>> recording;  ///< Its first and last ticks.
  std::optional<Fault> fault;
  std::string notice;  ///< The latest passing message.
  uint64_t notices = 0;

  std::vector<FutureInfo> futures;
  int future = 1;                                          ///< The one on show.
  std::optional<std::pair<int64_t, int64_t>> seeking;      ///< The tick that a long replay has reached, and its goal.
  std::vector<protocol::Command> pending;                  ///< Those that wait for the next tick, each with that tick.
  std::vector<std::pair<std::string, std::string>> tried;  ///< The settings with which the model did not load.
  std::string offer;                                       ///< Why a restart would help, or empty.
  bool is_set_aside = false;  ///< Whether the fault is of a model that was not taken on, so that the run is sound.
  bool is_outdated = false;   ///< Whether the files have been edited since the source of this tick.
  bool is_from_save = false;  ///< Whether a restart goes back to a save, and not to setup.
};

/// What the page is told of a model's params besides the schema.
struct ParamNotes {
  std::map<std::string, protocol::ParamValue> defaults;  ///< As the file has them.
  std::set<std::string> read_by_setup_alone;
};

/// How much of each future's metrics a viewer has been given.
struct PlotCursor {
  uint64_t serial = 0;
  History::Cursor history;
};
using PlotCursors = std::map<int, PlotCursor>;

/// Where a host leaves the newest of everything for the server, and learns which columns viewers are waiting for.
/// Threads: any. No call waits for a viewer.
class Feed {
 public:
  /// Each serial rises when what it follows is replaced.
  struct Snapshot {
    std::shared_ptr<const protocol::Schema> schema;
    std::shared_ptr<const ParamNotes> notes;
    uint64_t run = 0;
    std::shared_ptr<const State> state = std::make_shared<State>();
    uint64_t state_serial = 1;
    std::shared_ptr<const protocol::Frame> frame;
    uint64_t frame_serial = 0;
  };

  /// Starts to show another model, or another form of it, with no frame yet.
  void begin(std::shared_ptr<const protocol::Schema> schema, ParamNotes notes = {});
  void publish(std::shared_ptr<const protocol::Frame> frame);
  void update(const std::function<void(State&)>& change);
  void notify(const std::string& notice);

  // Each future has a plot. Viewers get the news of them with their next frame.

  void extend_plot(int future, const protocol::Frame& frame);
  void set_plot(int future, History history);
  void drop_plot(int future);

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
  [[nodiscard]] std::map<int, History::News> read_plots(PlotCursors& cursors) const;

 private:
  struct Plot {
    uint64_t serial = 0;
    History history;
    std::shared_ptr<const protocol::Schema> schema;  // Of the latest row.
  };

  mutable std::mutex mutex_;
  Snapshot now_;
  std::map<int, Plot> plots_;
  uint64_t plots_made_ = 0;
  std::optional<protocol::FrameRequest> demand_;
  std::function<void()> wake_;
};

/// Whether a frame holds every column of a request.
[[nodiscard]] bool covers(const protocol::Frame& frame, const protocol::FrameRequest& request);

}  // namespace skein::serve
