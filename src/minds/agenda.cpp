#include "minds/agenda.h"

#include <algorithm>
#include <utility>

namespace skein::minds {

void Agenda::give_mind(int kind, bool idles) {
  kinds_.resize(std::max<size_t>(kinds_.size(), kind + 1));
  kinds_[kind] = {.has_mind = true, .idles = idles};
}

Agenda::Turn Agenda::turn_of(Who who) {
  const world::Kind& kind = *world_.kinds[who.kind];
  return {chain.depth(who), who.kind, kind.id(kind.row_of_slot.as<int32_t>()[who.slot]), who.slot};
}

void Agenda::plan(Who who) {
  Seat& seat = seats_[who];
  if (std::exchange(seat.planned, tick_) == tick_) return;
  seat.pending = true;
  turns_.push_back(turn_of(who));
}

void Agenda::plan_newborn(const world::Kind& kind, KindState& state) {
  const double first = std::exchange(state.first_newborn, kind.next_id);
  if (!state.idles) return;
  int32_t rank = kind.count();
  while (rank > 0 && kind.id(kind.row_by_id(rank - 1)) >= first) --rank;
  for (; rank < kind.count(); ++rank) plan({kind.index, kind.slots.as<int32_t>()[kind.row_by_id(rank)]});
}

// A wait that ends early leaves its alarm behind, perhaps for a tick that will never come.
void Agenda::drop_stale_alarms() {
  constexpr size_t kFew = 4096;
  if (alarm_count_ < 2 * alarms_kept_ + kFew) return;
  for (auto& [tick, alarms] : alarms_)
    alarm_count_ -= std::erase_if(alarms, [&](const Alarm& alarm) { return seats_[alarm.who].serial != alarm.serial; });
  std::erase_if(alarms_, [](const auto& entry) { return entry.second.empty(); });
  alarms_kept_ = alarm_count_;
}

bool Agenda::begin(int64_t tick) {
  tick_ = tick;
  turns_.clear();
  woken_.clear();
  watches_.scan(woken_);
  if (!alarms_.empty() && alarms_.begin()->first == tick) {
    const auto due = alarms_.extract(alarms_.begin());
    next_tick_.insert(next_tick_.end(), due.mapped().begin(), due.mapped().end());
    alarm_count_ -= due.mapped().size();
  }
  drop_stale_alarms();
  chain.refuse_circles();
  bool any = !woken_.empty() || !next_tick_.empty();
  for (size_t kind = 0; kind < kinds_.size(); ++kind)
    any = any || (kinds_[kind].has_mind && kinds_[kind].first_newborn != world_.kinds[kind]->next_id);
  if (!any) return false;

  chain.forget();
  for (const auto& kind : world_.kinds) kind->index_slots();
  for (const Alarm& alarm : next_tick_)
    if (seats_[alarm.who].serial == alarm.serial) plan(alarm.who);
  next_tick_.clear();
  for (const Who who : woken_) plan(who);
  for (size_t kind = 0; kind < kinds_.size(); ++kind) plan_newborn(*world_.kinds[kind], kinds_[kind]);
  // Those that wake every tick come in the order of their last turns.
  const auto unsorted = std::ranges::is_sorted_until(turns_);
  std::sort(unsorted, turns_.end());
  std::ranges::inplace_merge(turns_, unsorted);
  taken_ = 0;
  reranked_ = regrouped_ = false;
  return taking_turns_ = !turns_.empty();
}

// The chain has changed since `now_` was planned. Gives who must go first, or nobody if `now_` is off or put back.
Who Agenda::in_its_stead(Who who) {
  const world::Kind& kind = *world_.kinds[who.kind];
  if (!seats_[who].pending || kind.is_dead(kind.row_of_slot.as<int32_t>()[who.slot])) return {};
  if (const Turn moved = turn_of(who); moved > now_) return late_turns_.push(moved), Who{};
  Who first = who;
  for (Who above = chain.leader_of(who); above && regrouped_; above = chain.leader_of(above))
    if (has_mind(above.kind) && seats_[above].pending) first = above;
  if (first != who) late_turns_.push(now_);
  return first;
}

Who Agenda::next() {
  while (taken_ < turns_.size() || !late_turns_.empty()) {
    const bool late = !late_turns_.empty() && (taken_ == turns_.size() || late_turns_.top() < turns_[taken_]);
    now_ = late ? late_turns_.top() : turns_[taken_++];
    if (late) late_turns_.pop();
    const Who who = reranked_ ? in_its_stead({now_.kind, now_.slot}) : Who{now_.kind, now_.slot};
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
    if (const Turn turn = turn_of(mind); turn > now_ && turn.id < kinds_[mind.kind].first_newborn) {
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
  if (tick <= tick_ + 1) return next_tick_.push_back(alarm);
  alarms_[tick].push_back(alarm);
  ++alarm_count_;
}

void Agenda::wake_watchers(Who target, int resource) {
  woken_.clear();
  watches_.watchers_of(target, resource, woken_);
  for (const Who mind : woken_) wake(mind);
}

void Agenda::note_deaths(const world::Kind& kind) {
  if (kind.state.dying == 0) return;
  watches_.note_deaths(kind);
  for (int32_t row = 0; has_mind(kind.index) && row < kind.count(); ++row) {
    if (!kind.is_dead(row)) continue;
    const Who who{kind.index, kind.slots.as<int32_t>()[row]};
    seats_[who] = {.serial = seats_[who].serial + 1};
    watches_.remove(who);
  }
}

}  // namespace skein::minds
