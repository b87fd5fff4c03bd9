#pragma once

#include <chrono>

#include "minds/turn.h"

namespace skein::minds {

/// The steps that minds take one at a time, in order: each turn that the agenda gives, and after it the burials of
/// those who died in it, in the order of their deaths. They stay readable until then. Nothing else decides the order,
/// so a tick's steps are the same in every run, whatever code takes them.
class Round {
 public:
  /// Those of the random streams.
  struct Keys {
    int64_t of_turns;
    int64_t of_burials;
  };

  static constexpr int kNoKind = -1;

  explicit Round(Minds& minds) : turn(minds), minds_(minds) {}

  Turn turn;

  /// The agenda must have begun its tick.
  void begin_turns(Keys keys);
  /// Only for those whom a module has killed, by kind and then by id.
  void begin_burials(Keys keys);
  /// Until it has no more steps, the round is of these turns alone, as part of a wave.
  void begin_part_of_wave(std::span<const Agenda::Turn> turns);
  /// Only for those whom a wave has killed. After that the turns go on.
  void begin_burials_of_wave();
  void go_on_with_turns() { source_ = Source::agenda; }
  void drop();

  /// The time from now on counts as this kind's.
  void spend_time_on(int kind) {
    if (kind != timed_kind_) read_clock(kind);
  }
  [[nodiscard]] Keys keys() const { return keys_; }
  /// See Turn::peek.
  [[nodiscard, gnu::always_inline]] Step peek() {
    while (true) {
      if (turn.who()) {
        const Step step = turn.peek();
        if (step.what != Step::What::none) return step;
        end_turn();
      }
      if (!minds_.dying.empty() && begin_burial()) continue;
      if (!begin_turn()) break;
    }
    const bool is_wave_next = source_ == Source::agenda && minds_.agenda.is_taking_turns();
    return {is_wave_next ? Step::What::wave : Step::What::none};
  }

  /// A shorter way to the next step, for when one has just paused. If all that comes next is that another mind of the
  /// same kind is up from a timer, and paused in the same program, it begins that one's turn and gives true.
  [[nodiscard, gnu::always_inline]] bool pass_to_mind_from_timer(Point first_point, Point end_point) {
    Agenda& agenda = minds_.agenda;
    const Who ended = turn.who();
    const Agenda::Turn* next = agenda.next_as_planned();
    if (source_ != Source::agenda || next == nullptr || next->who().kind != ended.kind) return false;
    if (!minds_.dying.empty() || !minds_.store.is_on_timer(turn.mind())) return false;

    const Who who{ended.kind, next->slot};
    if (!minds_.store.minds.holds(who)) return false;
    Mind& mind = minds_.store.minds.held(who);
    if (mind.point < first_point || mind.point >= end_point) return false;
    if (!minds_.store.is_up_from_timer(mind, agenda.now())) return false;

    minds_.rest(ended, turn.mind());
    agenda.take_as_planned(*next);
    minds_.acting = who;
    turn.begin(who.slot, next->id(), mind);
    return true;
  }

 private:
  enum class Source : uint8_t { nothing, agenda, wave };

  void read_clock(int next_kind);
  void note_the_killed(bool of_all_kinds);
  [[nodiscard]] bool begin_burial();
  [[nodiscard]] Agenda::Entry next_of_wave();

  [[gnu::always_inline]] void end_turn() {
    const bool lives = minds_.dying.empty() || !turn.is_dead();
    if (source_ == Source::agenda && lives) minds_.rest(turn.who(), turn.mind());
    turn.end();
    turn.words.is_apart = 0;
    minds_.acting = {};
  }

  [[nodiscard, gnu::always_inline]] bool begin_turn() {
    const Agenda::Entry next = source_ == Source::agenda ? minds_.agenda.next() : next_of_wave();
    if (!next.who) return false;
    spend_time_on(next.who.kind);
    minds_.acting = next.who;
    turn.words.key = double(keys_.of_turns);
    turn.begin(next.who, next.id);
    return true;
  }

  Minds& minds_;
  Keys keys_{};
  Source source_ = Source::nothing;
  size_t buried_ = 0;  ///< How many of the dying.
  std::span<const Agenda::Turn> wave_;
  int timed_kind_ = kNoKind;
  std::chrono::steady_clock::time_point timed_from_;
};

}  // namespace skein::minds
