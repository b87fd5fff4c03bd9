#pragma once

#include <mutex>
#include <span>

#include "minds/agenda.h"
#include "minds/brain.h"

namespace skein::minds {

/// What a wait gives: 0 for false, 1 for true, or the place from 1 of the condition that is met.
using Answer = int32_t;
constexpr Answer kNotYet = -1;

/// Whose code has failed.
struct Culprit {
  int32_t kind = 0;
  double id = 0;
  int32_t code = kIdle;
  bool is_deferred = false;
  Command command;
};

/// Every mind's orders and waits. Nothing here runs a model's code: what a change means for that is settled in the
/// mind's next turn (turn.h).
///
/// In a wave, minds that act all at once take their turns side by side. Each then changes only its own queue, the
/// others see its tickets as they stood, and nobody is woken, until `end_wave`. Threads: one at a time. In a wave that
/// is shared, whoever changes more than its own Mind must hold `lock`.
class Minds {
 public:
  Minds(world::World& world, Agenda& agenda) : world(world), agenda(agenda) {}

  world::World& world;
  Agenda& agenda;
  Store store;
  std::vector<Brain> brains;  ///< By kind, up to the last that has one.
  Who acting;                 ///< Whose turn it is, outside a wave. It needs no waking.
  std::vector<Who> dying;     ///< Those who have died since the last burials, in order.

  void add_brain(const Brain& brain);
  [[nodiscard]] bool has_brain(int kind) const { return size_t(kind) < brains.size() && brains[kind].kind != nullptr; }
  /// "order 'move' (deferred)"
  [[nodiscard]] std::string title_of(const Culprit& culprit) const;
  [[nodiscard]] bool survives(const Culprit& culprit) const {
    return culprit.command.serial != 0 || brains[culprit.kind].survives_errors;
  }

  // orders.cpp

  /// A ticket that is in no queue yet, with a use for the caller. One for nobody's slot has failed already.
  int32_t issue(Ticket ticket);
  /// Puts such a ticket in its queue.
  void deliver(int32_t ticket, bool replaces);
  /// Does nothing to one that has ended, here and in the next.
  void finish(int32_t ticket, Status status);
  void cancel(int32_t ticket);
  void start_first(Who who);
  /// Puts the running order back, ahead of its equals.
  void interrupt(Who who);
  /// Gives up one use of a ticket.
  void release(int32_t ticket);
  /// The priority of the most urgent order that it has, running or waiting.
  [[nodiscard]] double urgency(Who who) const;
  /// Wakes those who wait on an agent that is about to die, and fails its orders. Its mind is ended later.
  void note_death(Who who);
  /// Kills the newborn whom a failure has left with no position, which no search could bear.
  void kill_unplaced();
  /// For a model that has been edited. What each mind was running ends at its next turn, as if interrupted, and orders
  /// whose codes are negative fail. `doing` and `queued` must be as at birth.
  void start_again();

  // waits.cpp

  /// What these conditions give now, to the mind that asks.
  [[nodiscard]] Answer answer(Who who, std::span<const Condition> wait) const;
  /// The same for a mind's own wait, with its deadline.
  [[nodiscard]] Answer outcome(Who who, const Mind& mind) const {
    if (mind.wait != kNothing) return outcome_of_wait(who, mind);
    return mind.wake_at <= agenda.now() ? 1 : kNotYet;
  }
  /// These two take the lock themselves.
  void begin_wait(Who who, std::span<const Condition> wait);
  void stop_waiting(Mind& mind) {
    if (mind.wait > kNothing) drop_conditions(mind);
    mind.wait = kNothing;
  }
  /// Has the agenda wake a mind whose turn is over, when it may have something to do.
  [[gnu::always_inline]] void rest(Who who, const Mind& mind) {
    if (is_due_by(agenda.now() + 1, mind, brains[who.kind].idles)) return agenda.keep(who);
    if (mind.point != kNoPoint) sleep(who, mind);
  }
  /// The same for turns of a wave, all of one kind, as far as any thread may do that. It lists those that are left.
  void rest_apart(std::span<const Agenda::Turn> turns, std::vector<Who>& left);
  /// For those, once all the wave's turns are over.
  void rest_after_wave(std::span<const Who> left);

  // Waves.

  void begin_wave() { is_in_wave_ = true; }
  /// Says whether several threads are taking its turns.
  void share(bool is_shared) { is_shared_ = is_shared; }
  /// Shows what has become of the tickets.
  void end_wave();
  /// Forgets all that a fault has left half done.
  void drop_turn();
  [[nodiscard]] bool is_in_wave() const { return is_in_wave_; }
  [[nodiscard]] std::unique_lock<std::mutex> lock() {
    return is_shared_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }

 private:
  void wake(Who who);
  void show(world::Field& field, Who who, int32_t raw);
  int32_t count(Who who, int32_t change);
  void set_status(int32_t ticket, Status status);
  void publish(int32_t ticket);
  [[nodiscard]] bool ends_level(const Mind& mind, int32_t ticket) const;
  [[nodiscard]] int32_t last_of(const Mind& mind) const { return store.tickets[mind.first].before; }
  [[nodiscard]] int32_t last_from(Who who, double priority);
  int32_t link(int32_t ticket, int32_t before);
  void unlink(int32_t ticket);
  void cancel_up_to(Who who, double priority);
  void start_again(Who who);

  [[nodiscard]] Answer answer_of_one(Who who, const Condition& condition) const;
  [[nodiscard]] Answer outcome_of_wait(Who who, const Mind& mind) const;
  [[nodiscard]] Answer answer_of_field(const world::Field& field, int32_t row, bool is_own) const;
  void drop_conditions(Mind& mind);
  void wake_waiters(int32_t ticket);
  void sleep(Who who, const Mind& mind);
  // Idle runs once a turn at most.
  [[nodiscard]] static bool is_due_by(double tick, const Mind& mind, bool idles) {
    if (mind.point == kNoPoint) return idles;
    return mind.wait == kNothing && mind.wake_at <= tick;
  }

  bool is_in_wave_ = false;
  bool is_shared_ = false;
  std::mutex mutex_;
  std::vector<int32_t> unshown_;  ///< The tickets that have changed in this wave. Each has a use for it.
};

}  // namespace skein::minds
