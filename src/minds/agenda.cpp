// How turns are planned.
//
// A sleeping mind is in no list that a tick walks. It is found again by its alarm, by its watch, or by being woken.
// As a tick begins, those found are given turns, which are sorted by depth, kind and id. That order is total, so the
// order in which they were found cannot show. A mind that is woken during the tick joins a heap of late turns if its
// place is still to come, and the list and the heap are merged as they are taken.
//
// An alarm is never searched for to turn it off. It carries its mind's serial number, which each turn raises, and is
// ignored if that has changed.
#include "minds/agenda.h"

#include <algorithm>

#include "platform/assert.h"

namespace skein::minds {

void Agenda::give_mind(int kind, bool idles) {
  kinds_.resize(std::max<size_t>(kinds_.size(), kind + 1));
  kinds_[kind] = {.has_mind = true, .idles = idles};
}

Agenda::Turn Agenda::turn_of(Who who) {
  const world::Kind& kind = *world_.kinds[who.kind];
  return {chain.depth(who), who.kind, kind.id(kind.row_of(who.slot)), who.slot};
}

void Agenda::plan(Who who) {
  Seat& seat = seats_[who];
  if (seat.planned == tick_) return;
  seat.planned = tick_;
  seat.pending = true;
  turns_.push_back(turn_of(who));
}

void Agenda::plan_newborn(const world::Kind& kind, KindState& state) {
  const double first = state.first_newborn;
  state.first_newborn = kind.next_id;
  if (!state.idles) return;
  int32_t rank = kind.count();
  while (rank > 0 && kind.id(kind.row_by_id(rank - 1)) >= first) --rank;
  for (; rank < kind.count(); ++rank) plan({kind.index, kind.slot_of(kind.row_by_id(rank))});
}

// A wait that ends early leaves its alarm behind, perhaps for a tick that will never come.
void Agenda::drop_stale_alarms() {
  constexpr size_t kFew = 4096;
  if (alarm_count_ < 2 * alarms_kept_ + kFew) return;
  const auto is_stale = [&](const Alarm& alarm) { return seats_[alarm.who].serial != alarm.serial; };
  for (auto& [tick, alarms] : alarms_) {
    const size_t dropped = std::erase_if(alarms, is_stale);
    alarm_count_ -= dropped;
  }
  std::erase_if(alarms_, [](const auto& entry) { return entry.second.empty(); });
  alarms_kept_ = alarm_count_;
}

void Agenda::collect_due_alarms() {
  if (alarms_.empty() || alarms_.begin()->first != tick_) return;
  const std::vector<Alarm>& due = alarms_.begin()->second;
  SKEIN_ASSERT(due.size() <= alarm_count_);
  next_tick_.insert(next_tick_.end(), due.begin(), due.end());
  alarm_count_ -= due.size();
  alarms_.erase(alarms_.begin());
}

bool Agenda::any_newborn() const {
  for (size_t kind = 0; kind < kinds_.size(); ++kind)
    if (kinds_[kind].has_mind && kinds_[kind].first_newborn != world_.kinds[kind]->next_id) return true;
  return false;
}

void Agenda::plan_turns() {
  chain.forget();
  for (const auto& kind : world_.kinds) kind->index_slots();
  for (const Alarm& alarm : next_tick_)
    if (seats_[alarm.who].serial == alarm.serial) plan(alarm.who);
  next_tick_.clear();
  for (const Who who : woken_) plan(who);
  for (size_t kind = 0; kind < kinds_.size(); ++kind) plan_newborn(*world_.kinds[kind], kinds_[kind]);

  // Those that wake every tick come in the order of their last turns, so most of the list is sorted already.
  const auto unsorted = std::ranges::is_sorted_until(turns_);
  std::sort(unsorted, turns_.end());
  std::ranges::inplace_merge(turns_, unsorted);
}

bool Agenda::begin(int64_t tick) {
  tick_ = tick;
  turns_.clear();
  woken_.clear();
  watches_.scan(woken_);
  collect_due_alarms();
  drop_stale_alarms();
  chain.refuse_circles();
  if (woken_.empty() && next_tick_.empty() && !any_newborn()) return false;

  plan_turns();
  taken_ = 0;
  reranked_ = false;
  regrouped_ = false;
  taking_turns_ = !turns_.empty();
  return taking_turns_;
}

// The chain has changed since `now_` was planned. Gives who must go first, or nobody if `now_` is off or put back.
Who Agenda::in_its_stead(Who who) {
  const world::Kind& kind = *world_.kinds[who.kind];
  if (!seats_[who].pending || kind.is_dead(kind.row_of(who.slot))) return {};
  const Turn moved = turn_of(who);
  if (moved > now_) {
    late_turns_.push(moved);
    return {};
  }
  if (!regrouped_) return who;

  // Its highest leader that still has a turn to take goes first, and this turn comes up again.
  Who first = who;
  for (Who above = chain.leader_of(who); above; above = chain.leader_of(above))
    if (has_mind(above.kind) && seats_[above].pending) first = above;
  if (first != who) late_turns_.push(now_);
  return first;
}

inline Agenda::Turn Agenda::take_earliest() {
  const bool late = !late_turns_.empty() && (taken_ == turns_.size() || late_turns_.top() < turns_[taken_]);
  if (late) {
    const Turn turn = late_turns_.top();
    late_turns_.pop();
    return turn;
  }
  ++taken_;
  return turns_[taken_ - 1];
}

Who Agenda::next() {
  while (taken_ < turns_.size() || !late_turns_.empty()) {
    now_ = take_earliest();
    const Who planned{now_.kind, now_.slot};
    const Who who = reranked_ ? in_its_stead(planned) : planned;
    if (!who) continue;
    Seat& seat = seats_[who];
    ++seat.serial;
    seat.pending = false;
    watches_.remove(who);
    return who;
  }
  taking_turns_ = false;
  return {};
}

void Agenda::wake(Who mind) {
  Seat& seat = seats_[mind];
  if (seat.pending) return;
  if (taking_turns_ && seat.planned != tick_) {
    const Turn turn = turn_of(mind);
    const bool is_newborn = turn.id >= kinds_[mind.kind].first_newborn;
    if (turn > now_ && !is_newborn) {
      seat.planned = tick_;
      seat.pending = true;
      late_turns_.push(turn);
      return;
    }
  }
  set_alarm(mind, tick_ + 1);
}

void Agenda::set_alarm(Who mind, int64_t tick) {
  const Alarm alarm{mind, seats_[mind].serial};
  if (tick <= tick_ + 1) {
    next_tick_.push_back(alarm);
    return;
  }
  alarms_[tick].push_back(alarm);
  ++alarm_count_;
}

void Agenda::wake_watchers(Who target, int resource) {
  woken_.clear();
  watches_.watchers_of(target, resource, woken_);
  for (const Who mind : woken_) wake(mind);
}

void Agenda::rerank(bool regroups) {
  chain.forget();
  reranked_ = true;
  if (regroups) regrouped_ = true;
}

void Agenda::note_deaths(const world::Kind& kind) {
  if (kind.state.dying == 0) return;
  watches_.note_deaths(kind);
  if (!has_mind(kind.index)) return;
  for (int32_t row = 0; row < kind.count(); ++row) {
    if (!kind.is_dead(row)) continue;
    const Who who{kind.index, kind.slot_of(row)};
    Seat& seat = seats_[who];
    seat = {.serial = seat.serial + 1};  // Whoever gets the slot next must not hear its alarms.
    watches_.remove(who);
  }
}

// Whoever watches an agent that has died is as good as woken, and its slot may be another's by now.
Appointments Agenda::appointments() {
  Appointments made{.watches = watches_.all()};
  const auto add = [&](const Alarm& alarm, int64_t tick) {
    if (seats_[alarm.who].serial == alarm.serial) made.alarms.push_back({alarm.who, tick});
  };
  for (const Alarm& alarm : next_tick_) add(alarm, tick_ + 1);
  for (const auto& [tick, alarms] : alarms_) {
    for (const Alarm& alarm : alarms) add(alarm, tick);
  }

  woken_.clear();
  watches_.watchers_of_the_dead(woken_);
  ByAgent<uint8_t> is_woken;
  for (const Who mind : woken_) {
    made.alarms.push_back({mind, tick_ + 1});
    is_woken[mind] = 1;
  }
  std::erase_if(made.watches, [&](const Watch& watch) { return is_woken.holds(watch.mind) && is_woken[watch.mind]; });

  for (const KindState& state : kinds_) made.first_newborn.push_back(state.first_newborn);
  return made;
}

void Agenda::restore(const Appointments& appointments, int64_t tick) {
  SKEIN_ASSERT(appointments.first_newborn.size() == kinds_.size());
  tick_ = tick;
  taking_turns_ = false;
  late_turns_ = {};
  seats_.clear();
  next_tick_.clear();
  alarms_.clear();
  alarm_count_ = 0;
  watches_.clear();

  for (const Appointments::Alarm& alarm : appointments.alarms) set_alarm(alarm.mind, alarm.tick);
  alarms_kept_ = alarm_count_;
  for (const Watch& watch : appointments.watches) watches_.add(watch);
  for (size_t kind = 0; kind < kinds_.size(); ++kind) kinds_[kind].first_newborn = appointments.first_newborn[kind];
}

}  // namespace skein::minds
