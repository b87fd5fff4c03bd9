// How turns are planned.
//
// A sleeping mind is in no list that a tick walks. It is found again by its alarm, by its watch, or by being woken.
// As a tick begins, those found are given turns, which are sorted by depth, kind and id. That order is total, so the
// order in which they were found cannot show. A mind that is woken during the tick joins a heap of late turns if its
// place is still to come, and the list and the heap are merged as they are taken.
//
// A mind that is due again in the next tick needs no alarm: it is kept, and its turn stays in the list. So where all
// wake every tick, nothing is planned.
//
// An alarm is never searched for to turn it off. It carries its mind's serial number, which each turn raises, and is
// ignored if that has changed.
#include "minds/agenda.h"

#include <algorithm>

#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::minds {
namespace {

constexpr size_t kFewAlarms = 4096;

}  // namespace

void Agenda::give_mind(int kind, bool idles, bool at_once) {
  kinds_.resize(std::max<size_t>(kinds_.size(), kind + 1));
  kinds_[kind] = {.has_mind = true, .idles = idles, .at_once = at_once};
}

[[gnu::always_inline]] inline uint64_t Agenda::rank_of(Who who) const {
  const world::Kind& kind = *world_.kinds[who.kind];
  const uint64_t group = (kinds_[who.kind].at_once ? Turn::kAtOnce : 0) + (uint64_t(who.kind) << Turn::kIdBits);
  return group + uint64_t(int64_t(kind.id(kind.row_of(who.slot))));
}

[[gnu::always_inline]] inline Agenda::Turn Agenda::turn_of(Who who) {
  return {chain.depth(who), who.slot, rank_of(who)};
}

[[gnu::always_inline]] inline void Agenda::plan(Who who) {
  Seat& seat = seats_[who];
  if (seat.planned == uint32_t(tick_)) return;
  seat = {.planned = uint32_t(tick_), .serial = seat.serial, .pending = true};
  turns_.push_back(turn_of(who));
}

void Agenda::plan_newborn(const world::Kind& kind, KindState& state) {
  const double first = state.first_newborn;
  state.first_newborn = kind.next_id;
  if (!state.idles) return;
  int32_t rank = kind.count();
  while (rank > 0 && kind.id(kind.row_by_id(rank - 1)) >= first) --rank;
  if (rank < kind.count()) seats_.cover(kind.index, kind.slot_count());
  for (; rank < kind.count(); ++rank) plan({kind.index, kind.slot_of(kind.row_by_id(rank))});
}

// A wait that ends early leaves its alarm behind, perhaps for a tick that will never come.
void Agenda::drop_stale_alarms() {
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

void Agenda::drop_turns_not_kept() {
  if (kept_count_ == 0) turns_.clear();
  if (kept_count_ < turns_.size() || has_lost_minds_)
    std::erase_if(turns_, [&](const Turn& turn) { return !seats_[turn.who()].pending; });
  kept_count_ = 0;
  has_lost_minds_ = false;
}

void Agenda::find_depths_again() {
  std::atomic<bool> any_is_deep{false};
  world::for_pieces(turns_.size(), kTurnsAPiece, [&](size_t begin, size_t end) {
    for (Turn& turn : std::span(turns_).subspan(begin, end - begin)) {
      turn.depth = chain.shallow_depth(turn.who());
      if (turn.depth < 0) any_is_deep.store(true, std::memory_order_relaxed);
    }
  });
  if (!any_is_deep) return;
  for (Turn& turn : turns_) turn.depth = chain.depth(turn.who());
}

void Agenda::plan_turns() {
  chain.forget();
  for (const auto& kind : world_.kinds) kind->index_slots();
  if (chain.has_leaders()) find_depths_again();
  const ptrdiff_t in_order = chain.has_leaders() ? 0 : std::ssize(turns_);
  for (const Alarm& alarm : next_tick_)
    if (seats_[alarm.who].serial == alarm.serial) plan(alarm.who);
  next_tick_.clear();
  for (const Who who : woken_) plan(who);
  for (size_t kind = 0; kind < kinds_.size(); ++kind) plan_newborn(*world_.kinds[kind], kinds_[kind]);

  const auto unsorted = std::is_sorted_until(turns_.begin() + std::max<ptrdiff_t>(in_order - 1, 0), turns_.end());
  std::sort(unsorted, turns_.end());
  std::ranges::inplace_merge(turns_, unsorted);
}

bool Agenda::begin(int64_t tick) {
  tick_ = tick;
  woken_.clear();
  watches_.scan(woken_);
  collect_due_alarms();
  if (alarm_count_ >= 2 * alarms_kept_ + kFewAlarms) drop_stale_alarms();
  chain.refuse_circles();
  drop_turns_not_kept();
  if (turns_.empty() && woken_.empty() && next_tick_.empty() && !any_newborn()) return false;

  plan_turns();
  taken_ = 0;
  reranked_ = false;
  regrouped_ = false;
  taking_turns_ = !turns_.empty();
  return taking_turns_;
}

// The chain has changed since `now_` was planned. False if it is off, or has been put back.
bool Agenda::is_still_due(Who who) {
  const world::Kind& kind = *world_.kinds[who.kind];
  if (!has_turn_to_take(who) || kind.is_dead(kind.row_of(who.slot))) return false;
  const Turn moved = turn_of(who);
  if (moved > now_) late_turns_.push(moved);
  return moved <= now_;
}

// The same, but it gives who must go first, or nobody.
Who Agenda::in_its_stead(Who who) {
  if (!is_still_due(who)) return {};
  if (!regrouped_) return who;

  // Its highest leader that still has a turn to take goes first, and this turn comes up again.
  Who first = who;
  for (Who above = chain.leader_of(who); above; above = chain.leader_of(above))
    if (has_mind(above.kind) && !kinds_[above.kind].at_once && has_turn_to_take(above)) first = above;
  if (first != who) late_turns_.push(now_);
  return first;
}

// Null if there is none.
inline const Agenda::Turn* Agenda::earliest() const {
  const Turn* planned = taken_ < turns_.size() ? &turns_[taken_] : nullptr;
  const bool late = !late_turns_.empty() && (planned == nullptr || late_turns_.top() < *planned);
  return late ? &late_turns_.top() : planned;
}

inline void Agenda::drop_earliest(const Turn* turn) {
  now_ = *turn;
  if (turn == turns_.data() + taken_) {
    ++taken_;
  } else {
    late_turns_.pop();
  }
}

Agenda::Entry Agenda::next_in_full() {
  for (const Turn* turn = earliest(); turn != nullptr; turn = earliest()) {
    if (turn->is_at_once()) return {};
    drop_earliest(turn);
    const Who who = reranked_ ? in_its_stead(now_.who()) : now_.who();
    if (!who) continue;
    take_seat(who);
    const world::Kind& kind = *world_.kinds[who.kind];
    return {who, who == now_.who() ? now_.id() : kind.id(kind.row_of(who.slot))};
  }
  taking_turns_ = false;
  return {};
}

// For a wave that is just as it was planned.
std::span<const Agenda::Turn> Agenda::take_planned_wave() {
  const std::span<const Turn> left = std::span(turns_).subspan(taken_);
  const auto is_in_it = [&](const Turn& turn) { return turn.depth == left[0].depth; };
  const std::span<const Turn> wave(left.begin(), std::ranges::partition_point(left, is_in_it));
  taken_ += wave.size();
  now_ = {.depth = left[0].depth, .rank = UINT64_MAX};
  return wave;
}

// Whoever of this depth is woken afterwards has missed the wave.
std::span<const Agenda::Turn> Agenda::next_wave() {
  if (late_turns_.empty() && !reranked_) return take_planned_wave();
  const int32_t depth = earliest()->depth;
  wave_.clear();
  for (const Turn* turn = earliest(); turn != nullptr && turn->depth == depth; turn = earliest()) {
    SKEIN_ASSERT(turn->is_at_once());
    drop_earliest(turn);
    if (reranked_ && !is_still_due(now_.who())) continue;
    take_seat(now_.who());
    wave_.push_back(now_);
  }
  now_.rank = UINT64_MAX;
  return wave_;
}

void Agenda::look_at_watches() {
  woken_.clear();
  watches_.scan_all(woken_);
  for (const Who mind : woken_) wake(mind);
}

void Agenda::wake(Who mind) {
  Seat& seat = seats_[mind];
  if (seat.pending) return;
  if (taking_turns_ && seat.planned != uint32_t(tick_)) {
    const Turn turn = turn_of(mind);
    const bool is_newborn = turn.id() >= kinds_[mind.kind].first_newborn;
    if (turn > now_ && !is_newborn) {
      seat = {.planned = uint32_t(tick_), .serial = seat.serial, .pending = true, .is_late = true};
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
  has_lost_minds_ = true;
  for (int32_t row = 0; row < kind.count(); ++row) {
    if (!kind.is_dead(row)) continue;
    const Who who{kind.index, kind.slot_of(row)};
    Seat& seat = seats_[who];
    seat = {.serial = seat.serial + 1U};  // Whoever gets the slot next must not hear its alarms.
    watches_.remove(who);
  }
}

// Whoever watches an agent that has died is as good as woken, and its slot may be another's by now.
Appointments Agenda::appointments() {
  // A run that takes one snapshot may take one at every tick, and each reads all the alarms.
  constexpr size_t kAlarmsAStaleOne = 4;
  if (alarm_count_ > alarms_kept_ + alarms_kept_ / kAlarmsAStaleOne) drop_stale_alarms();
  Appointments made{.watches = watches_.all()};
  made.alarms.reserve(kept_count_ + next_tick_.size() + alarm_count_);
  const auto add = [&](const Alarm& alarm, int64_t tick) {
    if (seats_[alarm.who].serial == alarm.serial) made.alarms.push_back({alarm.who, tick});
  };
  for (const Turn& turn : turns_)
    if (seats_[turn.who()].pending) made.alarms.push_back({turn.who(), tick_ + 1});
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
  turns_.clear();
  kept_count_ = 0;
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
