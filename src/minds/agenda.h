#pragma once

#include <map>
#include <queue>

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

/// Says whose turn it is. lua/skein/private/minds/ holds the coroutines and the orders, and takes the turns.
/// Order:   by the number of leaders above, then kind, then id. Nobody has two turns in a tick, or one in the tick in
///          which a mind gave it birth.
/// Cost:    follows the minds that wake, not those that sleep.
/// Threads: one at a time, except for the const members, and `note_deaths` of kinds that have no mind.
class Agenda {
 public:
  explicit Agenda(world::World& world) : chain(world), world_(world), watches_(world) {}

  Chain chain;

  /// The agents of a kind that `idles` wake at birth; others, only for an order.
  void give_mind(int kind, bool idles);
  [[nodiscard]] bool has_mind(int kind) const { return size_t(kind) < kinds_.size() && kinds_[kind].has_mind; }
  /// More than the index of any kind that has one.
  [[nodiscard]] size_t kind_count() const { return kinds_.size(); }
  [[nodiscard]] bool any_minds() const { return !kinds_.empty(); }

  /// Starts a tick's turns, and says whether there are any. Throws Fault for a circle of leaders.
  [[nodiscard]] bool begin(int64_t tick);
  /// The next to take a turn, whose alarm and watch are now off; nobody once the turns are over.
  [[nodiscard]] Who next();

  /// Gives a mind a turn: in this tick unless its place has passed.
  void wake(Who mind);
  /// Gives it one in that tick, or in the next if that is later, unless it has had a turn in between.
  void set_alarm(Who mind, int64_t tick);
  void watch(Who mind, Who target, int resource) { watches_.add({mind, target, resource}); }
  void wake_watchers(Who target, int resource);
  /// Call it when a turn changes a leader, which `regroups`, or kills an agent.
  void rerank(bool regroups);
  /// Call it before the rows of the dead go.
  void note_deaths(const world::Kind& kind);

  /// Both are for between ticks, but `restore` also drops what a failed tick has left half done.
  [[nodiscard]] Appointments appointments();
  void restore(const Appointments& appointments, int64_t tick);

 private:
  struct KindState {
    bool has_mind = false;
    bool idles = false;
    double first_newborn = 1;  ///< No lower id was born since the last tick's turns began.
  };
  /// What is known of one mind.
  struct Seat {
    int64_t planned = 0;   ///< The last tick in which it was given a turn.
    uint32_t serial = 0;   ///< Rises with each turn, and at death.
    bool pending = false;  ///< It has been given a turn, and has yet to take it.
  };
  struct Alarm {
    Who who;
    uint32_t serial;  ///< It is off once the seat's differs.
  };
  /// Turns sort in the order in which they are taken.
  struct Turn {
    int32_t depth;
    int32_t kind;
    double id;
    int32_t slot;
    auto operator<=>(const Turn&) const = default;
  };

  [[nodiscard]] Turn turn_of(Who who);
  [[nodiscard]] Who in_its_stead(Who who);
  [[nodiscard]] Turn take_earliest();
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
  size_t taken_ = 0;  ///< How many of `turns_`.
  Turn now_{};        ///< The place that this tick has reached.
  int64_t tick_ = 0;
  bool taking_turns_ = false;
  bool reranked_ = false;   ///< Depths may have changed since the turns were planned.
  bool regrouped_ = false;  ///< And somebody may have a new leader.
};

}  // namespace skein::minds
