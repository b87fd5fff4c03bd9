#pragma once

#include <atomic>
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
    const Turn* turn = next_as_planned();
    if (turn == nullptr || turn->is_at_once()) return next_in_full();
    take_as_planned(*turn);
    return {turn->who(), turn->id()};
  }
  /// The same in two parts, for as long as nothing has changed the order. Null if something has, or the turns are over.
  [[nodiscard]] const Turn* next_as_planned() const {
    const bool is_as_planned = !reranked_ && late_turns_.empty() && taken_ < turns_.size();
    return is_as_planned ? &turns_[taken_] : nullptr;
  }
  [[gnu::always_inline]] void take_as_planned(const Turn& turn) {
    ++taken_;
    now_ = turn;
    take_seat(turn.who());
  }
  [[nodiscard]] bool is_taking_turns() const { return taking_turns_; }
  /// All who act at once at the next depth. They last until the next call. Nobody may be woken until each has either
  /// been kept by `keep_of_wave` or had `end_turn_of_wave`.
  [[nodiscard]] std::span<const Turn> next_wave();
  /// Wakes all whose watch may be over.
  void look_at_watches();

  /// Gives a mind a turn: in this tick unless its place has passed.
  void wake(Who mind);
  /// Gives it one in that tick, or in the next if that is later, unless it has had a turn in between.
  void set_alarm(Who mind, int64_t tick);
  /// The same for the next tick, for a mind whose turn has just ended.
  [[gnu::always_inline]] void keep(Who mind) {
    Seat& seat = seats_.held(mind);
    if (seat.is_late) return set_alarm(mind, tick_ + 1);
    seat = kept(seat);
    ++kept_count_;
  }
  /// Does `keep` for those turns of a wave that `is_due` picks, where that is all that they need, and adds the rest to
  /// `others`. They are of one kind. Threads: any number may call it, for different turns.
  template <class IsDue>
  void keep_of_wave(std::span<const Turn> turns, IsDue is_due, std::vector<Who>& others) {
    const int kind = turns.front().who().kind;
    const std::span<Seat> seats = seats_.of_kind(kind);
    const bool may_watch = watches_.may_have_any(kind);
    const size_t others_before = others.size();
    for (const Turn& turn : turns) {
      Seat& seat = seats[turn.slot];
      const Who who{kind, turn.slot};
      if (is_due(turn.slot) && !seat.is_late && !(may_watch && watches_.has_any(who))) {
        seat = kept(seat);
      } else {
        others.push_back(who);
      }
    }
    std::atomic_ref(kept_count_) += turns.size() - (others.size() - others_before);
  }
  /// Turns its alarm and watch off.
  void end_turn_of_wave(Who mind) { take_seat(mind); }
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
    uint32_t planned = 0;      ///< The low bits of the last tick for which it was given a turn. That may be the next.
    uint32_t serial : 30 = 0;  ///< Rises with each turn, and at death.
    bool pending : 1 = false;  ///< It has yet to take that turn.
    bool is_late : 1 = false;  ///< It was given it during the tick, so it is not in `turns_`.
  };
  struct Alarm {
    Who who;
    uint32_t serial;  ///< It is off once the seat's differs.
  };

  [[nodiscard]] Turn turn_of(Who who);
  [[nodiscard]] Who in_its_stead(Who who);
  [[nodiscard]] const Turn* earliest() const;
  void drop_earliest(const Turn* turn);
  [[nodiscard]] bool is_still_due(Who who);
  [[nodiscard]] Entry next_in_full();
  [[nodiscard]] std::span<const Turn> take_planned_wave();
  [[gnu::always_inline]] void take_seat(Who who) {
    Seat& seat = seats_.held(who);
    seat = {.planned = seat.planned, .serial = seat.serial + 1U, .is_late = seat.is_late};
    watches_.remove(who);
  }
  [[nodiscard]] Seat kept(Seat seat) const {
    return {.planned = uint32_t(tick_ + 1), .serial = seat.serial + 1U, .pending = true};
  }
  [[nodiscard]] bool has_turn_to_take(Who who) {
    const Seat& seat = seats_[who];
    return seat.pending && seat.planned == uint32_t(tick_);
  }
  [[nodiscard]] uint64_t rank_of(Who who) const;
  void drop_turns_not_kept();
  void find_depths_again();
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
  std::vector<Turn> wave_;
  size_t kept_count_ = 0;        ///< How many of `turns_` stand for the next tick too, or did until they died.
  bool has_lost_minds_ = false;  ///< Since the turns were planned.
  size_t taken_ = 0;             ///< How many of `turns_`.
  Turn now_{};                   ///< The place that this tick has reached.
  int64_t tick_ = 0;
  bool taking_turns_ = false;
  bool reranked_ = false;   ///< Depths may have changed since the turns were planned.
  bool regrouped_ = false;  ///< And somebody may have a new leader.
};

}  // namespace skein::minds
