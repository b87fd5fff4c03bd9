#pragma once

#include <map>
#include <queue>

#include "minds/chain.h"
#include "minds/watches.h"

namespace skein::minds {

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
  [[nodiscard]] bool any_minds() const { return !kinds_.empty(); }

  /// Starts a tick's turns, and says whether there are any. Throws Fault for a circle of leaders.
  [[nodiscard]] bool begin(int64_t tick);
  /// The next to take a turn, whose alarm and watch are now off; nobody once the turns are over.
  [[nodiscard]] Who next();

  /// Gives a mind a turn: in this tick unless its place has passed.
  void wake(Who mind);
  void set_alarm(Who mind, int64_t tick);
  void watch(Who mind, Who target, int resource) { watches_.add(mind, target, resource); }
  void wake_watchers(Who target, int resource);
  /// Call it when a turn changes a leader, which `regroups`, or kills an agent.
  void rerank(bool regroups) { chain.forget(), reranked_ = true, regrouped_ |= regroups; }
  /// Call it before the rows of the dead go.
  void note_deaths(const world::Kind& kind);

 private:
  struct KindState {
    bool has_mind = false, idles = false;
    double first_newborn = 1;  ///< No lower id was born since the last tick's turns began.
  };
  struct Seat {
    int64_t planned = 0;  ///< The last tick in which it was given a turn.
    uint32_t serial = 0;  ///< Rises with each turn, and at death.
    bool pending = false;
  };
  struct Alarm {
    Who who;
    uint32_t serial;  ///< It is off once the seat's differs.
  };
  struct Turn {
    int32_t depth, kind;
    double id;
    int32_t slot;
    auto operator<=>(const Turn&) const = default;
  };

  [[nodiscard]] Turn turn_of(Who who);
  [[nodiscard]] Who in_its_stead(Who who);
  void plan(Who who);
  void plan_newborn(const world::Kind& kind, KindState& state);
  void drop_stale_alarms();

  world::World& world_;
  Watches watches_;
  std::vector<KindState> kinds_;
  ByAgent<Seat> seats_;
  std::map<int64_t, std::vector<Alarm>> alarms_;  ///< For ticks after the next.
  std::vector<Alarm> next_tick_;
  size_t alarm_count_ = 0, alarms_kept_ = 0;
  std::vector<Turn> turns_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> late_turns_;  ///< Given by this tick's turns.
  std::vector<Who> woken_;
  size_t taken_ = 0;
  Turn now_{};
  int64_t tick_ = 0;
  bool taking_turns_ = false, reranked_ = false, regrouped_ = false;
};

}  // namespace skein::minds
