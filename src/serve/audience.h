#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serve/messages.h"
#include "serve/wishes.h"

namespace skein::serve {

/// One WebSocket message: text, or a frame's head and the columns that follow it.
struct Message {
  bool binary = false;
  std::string head;
  std::vector<std::shared_ptr<const Column>> columns;
};

/// Decides what each viewer is sent, and when.
/// A viewer has at most one message on its way and two frames not yet drawn, and then gets the newest: so one that
/// is slow, hidden or stuck skips frames, and holds one frame's memory. All share one budget of bytes a second, in
/// turn, so that a crowd of them cannot starve the run of processor time.
/// Threads: one.
class Audience {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr double kBytesASecond = 256e6;
  static constexpr int kFramesAhead = 2;

  struct Viewer {
    std::function<void(Message)> send;
    bool sending = false;
    int credit = kFramesAhead;  ///< How many more frames it may be sent before it draws one.
    // The newest of each that it has been sent.
    uint64_t run = 0;
    uint64_t state_serial = 0;
    uint64_t frame_serial = 0;
    std::optional<std::vector<Watch>> watches;
    protocol::FrameRequest request;
    std::map<std::pair<int, int>, uint64_t> column_serials;
    PlotCursors plots;
  };
  using Seat = std::list<Viewer>::iterator;

  Audience(Feed& feed, Host& host) : feed_(feed), host_(host) {}

  /// `send` must not call back before it returns. Call `sent` when the message has gone.
  [[nodiscard]] Seat join(std::function<void(Message)> send);
  void leave(Seat seat) { viewers_.erase(seat); }
  static void sent(Seat seat) { seat->sending = false; }
  /// Throws Fault for a message that the page would never send.
  void hear(Seat seat, std::string_view text);

  /// Sends what is due. Call it after any of the above, when the feed wakes, and at the time that it returns.
  [[nodiscard]] std::optional<Clock::time_point> serve(Clock::time_point now);

 private:
  /// Sends the schema or the state, if the viewer lacks the newest.
  static void send_news(Viewer& viewer, const Feed::Snapshot& news);
  /// Returns its size in bytes.
  size_t send_frame(Viewer& viewer, const Feed::Snapshot& news, const std::optional<protocol::RunStats>& stats);
  void spend(size_t bytes, Clock::time_point now);
  /// Tells the feed which columns the viewers that are ready want.
  void state_demand(uint64_t run);

  Feed& feed_;
  Host& host_;
  std::list<Viewer> viewers_;  // Whoever has waited longest comes first.
  ColumnCache cache_;
  uint64_t cached_run_ = 0;
  Clock::time_point budget_spent_until_;
};

}  // namespace skein::serve
