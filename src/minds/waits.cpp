// When a pause is over.
//
// A paused mind has a tick to wake at, and perhaps a wait. The agenda gives it a turn whenever either may be over, and
// `outcome` then looks at the world to see whether it is. So a needless waking changes nothing.
#include <ranges>
#include <utility>

#include "minds/minds.h"

namespace skein::minds {
namespace {

using Form = Condition::Form;

// No run reaches this tick, so an alarm for it need not be kept.
constexpr double kNever = 0x1p53;

bool lives(const world::Kind& kind, int32_t row) { return row >= 0 && !kind.is_dead(row); }

// Takes in what one more condition of a wait for any gives. True once that settles it.
bool settles(Answer& so_far, Answer one, Answer place) {
  if (one == 1) so_far = place;
  if (one == 0) so_far = 0;
  return one == 1;
}

}  // namespace

Answer Minds::answer_of_field(const world::Field& field, int32_t row, bool is_own) const {
  const double raw = is_own ? field.columns[0].get_next(row) : field.columns[0].get(row);
  if (!field.holds_slots()) return raw != 0 ? 1 : kNotYet;
  const world::Kind& target = *world.kinds[field.info.target];
  return raw != world::kNoSlot && lives(target, target.row_of(int32_t(raw))) ? 1 : kNotYet;
}

Answer Minds::answer_of_one(Who who, const Condition& condition) const {
  if (condition.form == Form::met) return 1;
  if (condition.form == Form::ticket) return store.tickets[condition.number].seems_open() ? kNotYet : 1;

  const world::Kind& kind = *world.kinds[condition.agent.kind];
  const int32_t row = kind.row_of(condition.agent.slot);
  const bool is_for_death = condition.number == Watch::kOnlyDeath;
  if (!lives(kind, row) || kind.id(row) != condition.id) return is_for_death ? 1 : 0;
  if (is_for_death) return kNotYet;
  return answer_of_field(*world.field_of(condition.number), row, who == condition.agent);
}

Answer Minds::answer(Who who, std::span<const Condition> wait) const {
  if (wait[0].form == Form::agent) return answer_of_one(who, wait[0]);
  if (wait[0].form == Form::all_of) return wait.size() == 1 ? 1 : kNotYet;
  Answer found = kNotYet;
  for (Answer place = 1; place < std::ssize(wait); ++place)
    if (settles(found, answer_of_one(who, wait[place]), place)) break;
  return found;
}

Answer Minds::outcome_of_wait(Who who, const Mind& mind) const {
  const Condition& head = store.conditions[std::max(mind.wait, kNothing)];
  Answer found = kNotYet;
  if (mind.wait < kNothing)
    found = answer_of_field(*world.field_of(~mind.wait), brains[who.kind].kind->row_of(who.slot), true);
  if (head.form == Form::agent) found = answer_of_one(who, head);
  if (head.form == Form::all_of && head.number == 0) found = 1;
  Answer place = 0;
  for (int32_t at = head.form == Form::any_of ? head.next : kNothing; at != kNothing; at = store.conditions[at].next) {
    ++place;
    if (settles(found, answer_of_one(who, store.conditions[at]), place)) break;
  }
  return found == kNotYet && mind.wake_at <= agenda.now() ? 0 : found;
}

void Minds::begin_wait(Who who, std::span<const Condition> wait) {
  const Condition& first = wait[0];
  const world::Kind& kind = *brains[who.kind].kind;
  const bool is_on_itself =
      first.form == Form::agent && first.agent == who && first.id == kind.id(kind.row_of(who.slot));
  if (is_on_itself && first.number != Watch::kOnlyDeath) {
    store.minds[who].wait = ~first.number;
    return;
  }

  const auto held = lock();
  int32_t next = kNothing;
  for (Condition condition : std::views::reverse(wait)) {
    condition.next = next;
    if (condition.form == Form::all_of) condition.number = int32_t(wait.size()) - 1;
    if (condition.form == Form::ticket) {
      Ticket& ticket = store.tickets[condition.number];
      ++ticket.uses;
      if (ticket.seems_open()) {
        condition.waiter = store.waiters.add({.mind = who, .after = ticket.waiters});
        if (ticket.waiters != kNothing) store.waiters[ticket.waiters].before = condition.waiter;
        ticket.waiters = condition.waiter;
      }
    }
    next = store.conditions.add(condition);
  }
  store.minds[who].wait = next;
}

void Minds::drop_conditions(Mind& mind) {
  const auto held = lock();
  while (mind.wait != kNothing) {
    const Condition condition = store.conditions[mind.wait];
    store.conditions.remove(mind.wait);
    mind.wait = condition.next;
    if (condition.form != Form::ticket) continue;

    Ticket& ticket = store.tickets[condition.number];
    if (ticket.seems_open()) {
      const Waiter waiter = store.waiters[condition.waiter];
      store.waiters.remove(condition.waiter);
      if (waiter.before == kNothing) ticket.waiters = waiter.after;
      if (waiter.before != kNothing) store.waiters[waiter.before].after = waiter.after;
      if (waiter.after != kNothing) store.waiters[waiter.after].before = waiter.before;
    }
    release(condition.number);
  }
}

// Their order does not matter, since the agenda puts those who wake in its own.
void Minds::wake_waiters(int32_t number) {
  Ticket& ticket = store.tickets[number];
  while (ticket.waiters != kNothing) {
    const Waiter waiter = store.waiters[ticket.waiters];
    store.waiters.remove(ticket.waiters);
    ticket.waiters = waiter.after;
    Condition& head = store.conditions[store.minds[waiter.mind].wait];
    if (head.form == Form::all_of) --head.number;
    if (head.number == 0) wake(waiter.mind);
  }
}

void Minds::sleep(Who who, const Mind& mind) {
  if (mind.wake_at < kNever) agenda.set_alarm(who, int64_t(mind.wake_at));
  if (mind.wait < kNothing) agenda.watch(who, who, ~mind.wait);
  for (int32_t at = mind.wait; at > kNothing; at = store.conditions[at].next) {
    const Condition& condition = store.conditions[at];
    if (condition.form == Form::agent) agenda.watch(who, condition.agent, condition.number);
  }
}

void Minds::rest_apart(std::span<const Agenda::Turn> turns, std::vector<Who>& left) {
  const int kind = turns.front().who().kind;
  const std::span<const Mind> all = store.minds.of_kind(kind);
  const auto is_due = [all, next_tick = agenda.now() + 1, idles = brains[kind].idles](int32_t slot) {
    return is_due_by(next_tick, all[slot], idles);
  };
  agenda.keep_of_wave(turns, is_due, left);
}

void Minds::rest_after_wave(std::span<const Who> left) {
  for (const Who who : left) {
    agenda.end_turn_of_wave(who);
    rest(who, store.minds[who]);
  }
}

}  // namespace skein::minds
