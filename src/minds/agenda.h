#pragma once

#include <map>
#include <queue>
#include <utility>

#include "minds/chain.h"
#include "minds/watches.h"

namespace skein::minds {

/// All that an agenda knows between two ticks.
struct Appointments {
  struct Alarm {
    Who mind;
    int64_t tick;
  };

  std::vector<Alarm> alarms;  ///< In no order. Of a mind's several, only the earliest can matter.
  std::vector<Watch> watches;
  std::vector<double> first_newborn;  ///< By kind: those from this id on have yet to have their first turn.
};

/// Says whose turn it is.
/// Order:   by the number of leaders above, then those who act all at once after the others, then kind, then id. Nobody
///          has two turns in a tick, or one in the tick in which a mind gave it birth.
/// Cost:    follows the minds that wake, not those that sleep.
/// Threads: one at a time, except for the const members, and `note_deaths` of kinds that have no mind.
class Agenda {
 public:
  struct Entry {
    Who who;
    double id = 0;
  };

  /// So many are worth sharing among threads.
  static constexpr size_t kTurnsAPiece = 4096;

  explicit Agenda(world::World& world) : chain(world), world_(world), watches_(world) {}

  Chain chain;

  /// The agents of a kind that `idles` wake at birth; others, only for an order.
  void give_mind(int kind, bool idles, bool at_once);
  [[nodiscard]] bool has_mind(int kind) const { return size_t(kind) < kinds_.size() && kinds_[kind].has_mind; }
  /// More than the index of any kind that has one.
  [[nodiscard]] size_t kind_count() const { return kinds_.size(); }
  [[nodiscard]] bool any_minds() const { return !kinds_.empty(); }

  /// Starts a tick's turns, and says whether there are any. Throws Fault for a circle of leaders.
  [[nodiscard]] bool begin(int64_t tick);
  [[nodiscard]] double now() const { return double(tick_); }
  /// The next to take a turn, whose alarm and watch are now off. Nobody once the turns are over, or if a wave is next.
  [[nodiscard, gnu::always_inline]] Entry next() {
    if (reranked_ || !late_turns_.empty() || taken_ == turns_.size() || turns_[taken_].is_at_once())
      return next_in_full();
    const Turn turn = turns_[taken_];
    ++taken_;
    now_ = turn;
    take_seat(turn.who());
    return {turn.who(), turn.id()};
  }
  [[nodiscard]] bool is_taking_turns() const { return taking_turns_; }
  /// The same for all who act at once at the next depth. They last until the next call.
  [[nodiscard]] std::span<const Entry> next_wave();
  /// Wakes all whose watch may be over.
  void look_at_watches();

  /// Gives a mind a turn: in this tick unless its place has passed.
  void wake(Who mind);
  /// Gives it one in that tick, or in the next if that is later, unless it has had a turn in between.
  void set_alarm(Who mind, int64_t tick);
  [[gnu::always_inline]] void set_alarm_for_next_tick(Who mind) {
    Alarm& alarm = next_tick_.emplace_back();
    alarm.who = mind;
    alarm.serial = seats_[mind].serial;
  }
  /// The same for many who have just had turns. It gives the first of so many places, and any thread may then fill any.
  /// Those that are given to nobody must be closed up.
  [[nodiscard]] size_t make_room_for_next_tick(size_t count);
  void place_alarm(size_t place, Who mind) {
    next_tick_[place] = {mind, mind ? std::as_const(seats_)[mind].serial : 0U};
  }
  void close_up_alarms(size_t first);
  void watch(Who mind, Who target, int resource) { watches_.add({mind, target, resource}); }
  void wake_watchers(Who target, int resource);
  /// Call it when a turn changes a leader, which `regroups`, or kills an agent.
  void rerank(bool regroups);
  /// Call it before the rows of the dead go.
  void note_deaths(const world::Kind& kind);
  /// The same for one agent of a kind that has no mind.
  void note_death(Who who) { watches_.note_death(who); }

  /// Both are for between ticks, but `restore` also drops what a failed tick has left half done.
  [[nodiscard]] Appointments appointments();
  void restore(const Appointments& appointments, int64_t tick);

 private:
  struct KindState {
    bool has_mind = false;
    bool idles = false;
    bool at_once = false;
    double first_newborn = 1;  ///< No lower id was born since the last tick's turns began.
  };
  /// What is known of one mind.
  struct Seat {
    uint32_t planned = 0;      ///< The low bits of the last tick in which it was given a turn.
    uint32_t serial : 31 = 0;  ///< Rises with each turn, and at death.
    bool pending : 1 = false;  ///< It has been given a turn, and has yet to take it.
  };
  struct Alarm {
    Who who;
    uint32_t serial;  ///< It is off once the seat's differs.
  };
  /// Turns sort in the order in which they are taken.
  struct Turn {
    static constexpr int kIdBits = 53;
    static constexpr uint64_t kAtOnce = uint64_t{1} << 63;

    int32_t depth;
    int32_t slot;
    uint64_t rank;  ///< From the top: whether it acts at once, its kind, and its id.

    [[nodiscard]] bool is_at_once() const { return rank >= kAtOnce; }
    [[nodiscard]] Who who() const { return {int32_t((rank & ~kAtOnce) >> kIdBits), slot}; }
    [[nodiscard]] double id() const { return double(int64_t(rank & ((uint64_t{1} << kIdBits) - 1))); }
    friend std::strong_ordering operator<=>(const Turn& a, const Turn& b) {
      return a.depth != b.depth ? a.depth <=> b.depth : a.rank <=> b.rank;
    }
    friend bool operator==(const Turn& a, const Turn& b) { return a.depth == b.depth && a.rank == b.rank; }
  };

  [[nodiscard]] Turn turn_of(Who who);
  [[nodiscard]] Who in_its_stead(Who who);
  [[nodiscard]] const Turn* earliest() const;
  void drop_earliest(const Turn* turn);
  [[nodiscard]] bool is_still_due(Who who);
  [[nodiscard]] Entry next_in_full();
  void take_planned_wave();
  [[gnu::always_inline]] void sit_down(Who who) {
    Seat& seat = seats_[who];
    seat = {.planned = seat.planned, .serial = seat.serial + 1U};
  }
  [[gnu::always_inline]] void take_seat(Who who) {
    sit_down(who);
    watches_.remove(who);
  }
  [[nodiscard]] uint64_t rank_of(Who who) const;
  [[nodiscard]] bool plan_alarms_at_once();
  [[nodiscard]] bool any_newborn() const;
  void collect_due_alarms();
  void plan_turns();
  void plan(Who who);
  void plan_newborn(const world::Kind& kind, KindState& state);
  void drop_stale_alarms();

  world::World& world_;
  Watches watches_;
  std::vector<KindState> kinds_;
  ByAgent<Seat> seats_;
  std::map<int64_t, std::vector<Alarm>> alarms_;  ///< For ticks after the next.
  std::vector<Alarm> next_tick_;
  size_t alarm_count_ = 0;   ///< In `alarms_`.
  size_t alarms_kept_ = 0;   ///< How many were left when stale ones were last dropped.
  std::vector<Turn> turns_;  ///< Planned as the tick began, in order.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> late_turns_;  ///< Given by this tick's turns.
  std::vector<Who> woken_;
  std::vector<Entry> wave_;
  size_t taken_ = 0;  ///< How many of `turns_`.
  Turn now_{};        ///< The place that this tick has reached.
  int64_t tick_ = 0;
  bool taking_turns_ = false;
  bool reranked_ = false;   ///< Depths may have changed since the turns were planned.
  bool regrouped_ = false;  ///< And somebody may have a new leader.
};

}  // namespace skein::minds
