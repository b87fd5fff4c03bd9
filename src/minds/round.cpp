#include "minds/round.h"

#include <algorithm>

namespace skein::minds {

void Round::begin_turns(Keys keys) {
  keys_ = keys;
  source_ = Source::agenda;
}

void Round::read_clock(int next_kind) {
  const auto now = std::chrono::steady_clock::now();
  if (timed_kind_ != kNoKind)
    minds_.brains[timed_kind_].total_ms += std::chrono::duration<double, std::milli>(now - timed_from_).count();
  timed_kind_ = next_kind;
  timed_from_ = now;
}

void Round::note_the_killed(bool of_all_kinds) {
  std::vector<int32_t> rows;
  for (const auto& kind : minds_.world.kinds) {
    if (kind->state.dying == 0 || !(of_all_kinds || minds_.has_brain(kind->index))) continue;
    rows.clear();
    for (int32_t row = 0; row < kind->count() && std::ssize(rows) < kind->state.dying; ++row)
      if (kind->is_dead(row)) rows.push_back(row);
    std::ranges::sort(rows, {}, [&](int32_t row) { return kind->id(row); });
    for (const int32_t row : rows) minds_.note_death({kind->index, kind->slot_of(row)});
  }
}

void Round::begin_burials(Keys keys) {
  keys_ = keys;
  source_ = Source::nothing;
  note_the_killed(false);
}

void Round::begin_burials_of_wave() {
  source_ = Source::nothing;
  minds_.dying.clear();
  note_the_killed(true);
}

void Round::begin_part_of_wave(std::span<const Agenda::Turn> turns) {
  source_ = Source::wave;
  wave_ = turns;
}

void Round::drop() {
  turn.drop();
  timed_kind_ = kNoKind;
  source_ = Source::nothing;
  buried_ = 0;
}

// What the dead deferred may kill more, so the list may grow meanwhile.
bool Round::begin_burial() {
  while (buried_ < minds_.dying.size()) {
    const Who who = minds_.dying[buried_];
    ++buried_;
    if (!minds_.store.minds.holds(who) || minds_.store.minds[who].is_blank()) continue;
    const world::Kind& kind = *minds_.world.kinds[who.kind];
    minds_.acting = who;
    turn.words.key = double(keys_.of_burials);
    turn.begin_burial(who, kind.id(kind.row_of(who.slot)));
    return true;
  }

  if (source_ == Source::agenda) {
    for (const Who who : minds_.dying) {
      world::Kind& kind = *minds_.world.kinds[who.kind];
      kind.dead.as<uint8_t>()[kind.row_of(who.slot)] = world::kUnreadable;
    }
  }
  minds_.dying.clear();
  buried_ = 0;
  return false;
}

Agenda::Entry Round::next_of_wave() {
  if (source_ != Source::wave || wave_.empty()) return {};
  const Agenda::Entry next{wave_.front().who(), wave_.front().id()};
  wave_ = wave_.subspan(1);
  turn.words.is_apart = 1;
  return next;
}

}  // namespace skein::minds
