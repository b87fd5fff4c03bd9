#pragma once

#include <functional>
#include <optional>

#include "live/loader.h"
#include "live/timeline.h"

namespace skein::live {

/// Moves one simulation about a timeline: on by running ticks, and back or across by restoring a mark and replaying.
/// It lays marks as it goes, as often as keeps their cost to a small share of the ticks' own.
/// Threads: the tick's.
/// Failure: throws the model's Fault, after which the world can be read, and `go_to` makes it whole again.
class Traveller {
 public:
  using Clock = std::chrono::steady_clock;

  /// `notify` takes what the user should know.
  Traveller(Timeline& timeline, Loader& loader, Brake& brake, std::optional<int64_t> last_tick,
            std::function<void(const std::string&)> notify);

  [[nodiscard]] bool is_loaded() const { return production_.stage != nullptr; }
  [[nodiscard]] const Production& production() const { return production_; }
  [[nodiscard]] engine::Simulation& simulation() const { return production_.simulation(); }
  /// The last that it has ended.
  [[nodiscard]] int64_t tick() const { return tick_; }
  [[nodiscard]] bool is_at_head() const { return tick_ == timeline_.present().head; }
  /// Whether the run has no tick after this one.
  [[nodiscard]] bool is_at_end() const;
  /// Whether some future has lost its earliest ticks since this was last called.
  [[nodiscard]] bool take_news() { return std::exchange(has_news_, false); }

  /// Takes on a simulation that is to stand at the head of the present. Call `mark_seam` once it does.
  void adopt(Production production);
  void mark_seam();
  /// Lays a mark here if there is none, so that coming back is quick.
  void mark_here();

  /// Runs the present's next tick, for the first time or again, and gives its commands. A tick that is new becomes the
  /// head once `record` has returned.
  void step(const std::function<void(const std::vector<protocol::Outcome>&)>& record);
  /// Goes to a tick of the present that is no later than its head. It stops short if `goes_on` gives false after a
  /// tick. Throws Fault if the timeline no longer has it.
  void go_to(int64_t tick, const std::function<bool()>& goes_on = {});
  /// Says that the simulation no longer is the present at its tick.
  void go_astray() { is_astray_ = true; }
  [[nodiscard]] bool is_astray() const { return is_astray_ || production_.stage->is_spoiled(); }

 private:
  void run_tick(int work_over_marks, const std::function<void(const std::vector<protocol::Outcome>&)>& record);
  void restore(const Mark& mark);
  /// False if the run cannot be saved here.
  bool lay_mark(bool is_seam);

  Timeline& timeline_;
  Loader& loader_;
  Brake& brake_;
  const std::optional<int64_t> last_tick_;
  const std::function<void(const std::string&)> notify_;

  Production production_;
  int64_t tick_ = 0;
  bool is_astray_ = false;
  bool has_news_ = false;
  bool has_complained_ = false;      // That no mark can be laid.
  Clock::duration work_unmarked_{};  // Of the ticks since the last mark.
  Clock::duration mark_cost_{};
};

}  // namespace skein::live
