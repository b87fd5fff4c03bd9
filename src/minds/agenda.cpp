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
#include "world/parallel.h"

namespace skein::minds {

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
  seat.planned = uint32_t(tick_);
  seat.pending = true;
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

// The usual alarms are those of minds that wake every tick, in the order of their last turns. So each is made a turn in
// its own place, on all threads. If one is off, or out of order, it gives false and has changed no seat.
bool Agenda::plan_alarms_at_once() {
  turns_.resize(next_tick_.size());
  std::atomic<bool> is_in_order{true};
  const auto turn_at = [&](size_t place) {
    const Who who = next_tick_[place].who;
    return Turn{chain.shallow_depth(who), who.slot, rank_of(who)};
  };
  const auto is_on = [&](size_t place) {
    return std::as_const(seats_)[next_tick_[place].who].serial == next_tick_[place].serial;
  };
  world::for_pieces(turns_.size(), kTurnsAPiece, [&](size_t begin, size_t end) {
    Turn last = begin > 0 && is_on(begin - 1) ? turn_at(begin - 1) : Turn{.depth = -1};
    for (size_t place = begin; place < end && is_in_order.load(std::memory_order_relaxed); ++place) {
      const Turn turn = is_on(place) ? turn_at(place) : Turn{.depth = -1};
      if (turn.depth < 0 || turn <= last) is_in_order.store(false, std::memory_order_relaxed);
      turns_[place] = turn;
      last = turn;
    }
  });
  if (!is_in_order) return false;

  world::for_pieces(turns_.size(), kTurnsAPiece, [&](size_t begin, size_t end) {
    for (const Turn& turn : std::span(turns_).subspan(begin, end - begin)) {
      Seat& seat = seats_[turn.who()];
      seat = {.planned = uint32_t(tick_), .serial = seat.serial, .pending = true};
    }
  });
  return true;
}

void Agenda::plan_turns() {
  chain.forget();
  for (const auto& kind : world_.kinds) kind->index_slots();
  const size_t in_order = plan_alarms_at_once() ? turns_.size() : 0;
  turns_.resize(in_order);
  for (const Alarm& alarm : std::span(next_tick_).subspan(in_order))
    if (seats_[alarm.who].serial == alarm.serial) plan(alarm.who);
  next_tick_.clear();
  for (const Who who : woken_) plan(who);
  for (size_t kind = 0; kind < kinds_.size(); ++kind) plan_newborn(*world_.kinds[kind], kinds_[kind]);

  const auto unsorted = std::is_sorted_until(turns_.begin() + ptrdiff_t(in_order > 0 ? in_order - 1 : 0), turns_.end());
  std::sort(unsorted, turns_.end());
  std::ranges::inplace_merge(turns_, unsorted);
}

bool Agenda::begin(int64_t tick) {
  tick_ = tick;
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

// The chain has changed since `now_` was planned. False if it is off, or has been put back.
bool Agenda::is_still_due(Who who) {
  const world::Kind& kind = *world_.kinds[who.kind];
  if (!seats_[who].pending || kind.is_dead(kind.row_of(who.slot))) return false;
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
    if (has_mind(above.kind) && !kinds_[above.kind].at_once && seats_[above].pending) first = above;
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
void Agenda::take_planned_wave() {
  const std::span<const Turn> left = std::span(turns_).subspan(taken_);
  const auto is_in_it = [&](const Turn& turn) { return turn.depth == left[0].depth; };
  wave_.resize(std::ranges::partition_point(left, is_in_it) - left.begin());
  taken_ += wave_.size();
  now_ = left[0];

  std::atomic<bool> any_watch{false};
  world::for_pieces(wave_.size(), kTurnsAPiece, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) {
      const Who who = left[place].who();
      wave_[place] = {who, left[place].id()};
      sit_down(who);
      if (watches_.has_any(who)) any_watch.store(true, std::memory_order_relaxed);
    }
  });
  for (const Entry& entry : any_watch ? wave_ : std::span<Entry>()) watches_.remove(entry.who);
}

// Whoever of this depth is woken afterwards has missed the wave.
std::span<const Agenda::Entry> Agenda::next_wave() {
  const int32_t depth = earliest()->depth;
  if (late_turns_.empty() && !reranked_) {
    take_planned_wave();
  } else {
    wave_.clear();
  }
  for (const Turn* turn = earliest(); turn != nullptr && turn->depth == depth; turn = earliest()) {
    SKEIN_ASSERT(turn->is_at_once());
    drop_earliest(turn);
    if (reranked_ && !is_still_due(now_.who())) continue;
    take_seat(now_.who());
    wave_.push_back({now_.who(), now_.id()});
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
      seat.planned = uint32_t(tick_);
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

size_t Agenda::make_room_for_next_tick(size_t count) {
  next_tick_.resize(next_tick_.size() + count);
  return next_tick_.size() - count;
}

void Agenda::close_up_alarms(size_t first) {
  const auto is_nobodys = [](const Alarm& alarm) { return !alarm.who; };
  next_tick_.erase(std::remove_if(next_tick_.begin() + ptrdiff_t(first), next_tick_.end(), is_nobodys),
                   next_tick_.end());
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
    seat = {.serial = seat.serial + 1U};  // Whoever gets the slot next must not hear its alarms.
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
