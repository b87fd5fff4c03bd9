// Queues of orders.
//
// A queue is a circle of tickets, linked both ways, the highest priority first. A new ticket goes behind all that are
// at least as high, and an interrupted one ahead of its equals, so equals always run in the order that they were given.
// A place is found by walking from the back. Once that has been a long walk, the queue has an index until it empties.
#include <cmath>

#include "minds/minds.h"
#include "platform/assert.h"

namespace skein::minds {
namespace {

constexpr int kLongestWalk = 64;

}  // namespace

void Minds::add_brain(const Brain& brain) {
  brains.resize(std::max<size_t>(brains.size(), brain.kind->index + 1));
  brains[brain.kind->index] = brain;
  agenda.give_mind(brain.kind->index, brain.idles, brain.at_once);
}

std::string Minds::title_of(const Culprit& culprit) const {
  const std::string name = brains[culprit.kind].name_of(culprit.code);
  const std::string title = culprit.code <= kIdle ? name : "order '" + name + "'";
  return culprit.is_deferred ? title + " (deferred)" : title;
}

void Minds::wake(Who who) {
  if (who != acting) agenda.wake(who);
}

// These columns are not a rule's own writes, so its access lists need not have them.
void Minds::show(world::Field& field, Who who, int32_t raw) {
  field.columns[0].set_next(field.kind.row_of(who.slot), raw);
  if (!is_in_wave_) ++field.version;
}

// Gives the queue's new length.
int32_t Minds::count(Who who, int32_t change) {
  world::Field& queued = *brains[who.kind].queued;
  const int32_t length = int32_t(queued.columns[0].get_next(queued.kind.row_of(who.slot))) + change;
  show(queued, who, length);
  return length;
}

void Minds::release(int32_t ticket) {
  SKEIN_ASSERT(store.tickets[ticket].uses > 0);
  --store.tickets[ticket].uses;
  if (store.tickets[ticket].uses == 0) store.tickets.remove(ticket);
}

// A ticket has a use for as long as it seems open.
void Minds::publish(int32_t number) {
  Ticket& ticket = store.tickets[number];
  const bool has_just_ended = ticket.seems_open() && !ticket.is_open();
  ticket.shown = ticket.status;
  if (!has_just_ended) return;
  ticket.argument = {};
  wake_waiters(number);
  if (ticket.is_of_lua) store.ended_of_lua.push_back(number);
  release(number);
}

void Minds::set_status(int32_t ticket, Status status) {
  store.tickets[ticket].status = status;
  if (!is_in_wave_) return publish(ticket);
  ++store.tickets[ticket].uses;
  unshown_.push_back(ticket);
}

void Minds::end_wave() {
  is_in_wave_ = false;
  for (const int32_t ticket : unshown_) {
    publish(ticket);
    release(ticket);
  }
  unshown_.clear();
}

void Minds::drop_turn() {
  is_in_wave_ = false;
  is_shared_ = false;
  unshown_.clear();
  dying.clear();
  acting = {};
}

bool Minds::ends_level(const Mind& mind, int32_t ticket) const {
  const int32_t after = store.tickets[ticket].after;
  return after == mind.first || store.tickets[after].priority != store.tickets[ticket].priority;
}

// The last ticket that is at least as high, if there is one.
int32_t Minds::last_from(Who who, double priority) {
  const Mind& mind = store.minds[who];
  if (mind.first == kNothing || store.tickets[mind.first].priority < priority) return kNothing;
  if (!store.levels.contains(who)) {
    int32_t ticket = last_of(mind);
    for (int steps = 0; steps < kLongestWalk; ++steps) {
      if (store.tickets[ticket].priority >= priority) return ticket;
      ticket = store.tickets[ticket].before;
    }
    Store::Levels& levels = store.levels[who];
    store.for_each_queued(mind, [&](int32_t each) { levels[store.tickets[each].priority] = each; });
  }
  return store.levels.at(who).lower_bound(priority)->second;
}

// Puts a ticket behind `before`, or first if that is nothing. Gives the queue's new length.
int32_t Minds::link(int32_t number, int32_t before) {
  Ticket& ticket = store.tickets[number];
  Mind& mind = store.minds[ticket.mind];
  if (mind.first == kNothing) {
    ticket.before = number;
    ticket.after = number;
  } else {
    ticket.before = before == kNothing ? last_of(mind) : before;
    ticket.after = store.tickets[ticket.before].after;
    store.tickets[ticket.before].after = number;
    store.tickets[ticket.after].before = number;
  }
  if (before == kNothing) mind.first = number;

  const auto levels = store.levels.find(ticket.mind);
  if (levels != store.levels.end() && ends_level(mind, number)) levels->second[ticket.priority] = number;
  return count(ticket.mind, 1);
}

void Minds::unlink(int32_t number) {
  Ticket& ticket = store.tickets[number];
  Mind& mind = store.minds[ticket.mind];
  const bool is_alone = ticket.after == number;
  const auto levels = store.levels.find(ticket.mind);
  if (levels != store.levels.end() && ends_level(mind, number)) {
    const bool has_equal = number != mind.first && store.tickets[ticket.before].priority == ticket.priority;
    if (has_equal) levels->second[ticket.priority] = ticket.before;
    if (!has_equal) levels->second.erase(ticket.priority);
    if (is_alone) store.levels.erase(levels);
  }

  store.tickets[ticket.before].after = ticket.after;
  store.tickets[ticket.after].before = ticket.before;
  if (mind.first == number) mind.first = is_alone ? kNothing : ticket.after;
  ticket.before = kNothing;
  ticket.after = kNothing;
  count(ticket.mind, -1);
}

void Minds::finish(int32_t number, Status status) {
  const Ticket& ticket = store.tickets[number];
  if (!ticket.is_open()) return;
  if (ticket.status == Status::running) show(*brains[ticket.mind.kind].doing, ticket.mind, kIdle);
  if (ticket.after != kNothing) unlink(number);
  set_status(number, status);
}

void Minds::cancel(int32_t ticket) {
  if (!store.tickets[ticket].is_open()) return;
  const Who who = store.tickets[ticket].mind;
  finish(ticket, Status::cancelled);
  if (store.minds[who].running == ticket) wake(who);
}

void Minds::start_first(Who who) {
  Mind& mind = store.minds[who];
  SKEIN_ASSERT(mind.running == kNothing);
  mind.running = mind.first;
  ++store.tickets[mind.running].uses;
  unlink(mind.running);
  set_status(mind.running, Status::running);
  show(*brains[who.kind].doing, who, store.tickets[mind.running].code);
}

// The walk passes only orders that came since it started.
void Minds::interrupt(Who who) {
  const Mind& mind = store.minds[who];
  const double priority = store.tickets[mind.running].priority;
  int32_t before = kNothing;
  for (int32_t at = mind.first; at != kNothing && store.tickets[at].priority > priority; at = store.tickets[at].after) {
    before = at;
    if (at == last_of(mind)) break;
  }
  set_status(mind.running, Status::queued);
  link(mind.running, before);
  show(*brains[who.kind].doing, who, kIdle);
}

void Minds::cancel_up_to(Who who, double priority) {
  const Mind& mind = store.minds[who];
  if (mind.running != kNothing && store.tickets[mind.running].priority <= priority)
    finish(mind.running, Status::cancelled);
  while (mind.first != kNothing && store.tickets[last_of(mind)].priority <= priority)
    finish(last_of(mind), Status::cancelled);
}

int32_t Minds::issue(Ticket ticket) {
  const bool is_open = ticket.mind.slot != world::kNoSlot;
  ticket.status = is_open ? Status::queued : Status::failed;
  ticket.shown = ticket.status;
  ticket.uses = is_open ? 2 : 1;
  if (!is_open) ticket.argument = {};
  const int32_t number = store.tickets.add(ticket);
  if (ticket.is_of_lua && !is_open) store.ended_of_lua.push_back(number);
  return number;
}

void Minds::deliver(int32_t number, bool replaces) {
  const Ticket& ticket = store.tickets[number];
  if (!ticket.is_open()) return;
  const Who who = ticket.mind;
  const Brain& brain = brains[who.kind];
  const Mind& mind = store.minds[who];
  const double priority = ticket.priority;
  if (replaces) cancel_up_to(who, priority);
  const int32_t length = link(number, last_from(who, priority));
  if (length > brain.max_orders) finish(last_of(mind), Status::failed);

  const Ticket& running = store.tickets[mind.running];
  const bool is_busy = running.is_open() && running.priority >= priority;
  if (!is_busy) wake(who);
}

double Minds::urgency(Who who) const {
  if (!store.minds.holds(who)) return -HUGE_VAL;
  const Mind& mind = store.minds[who];
  const Ticket& running = store.tickets[mind.running];
  const double of_queue = mind.first != kNothing ? store.tickets[mind.first].priority : -HUGE_VAL;
  return running.is_open() ? std::max(running.priority, of_queue) : of_queue;
}

void Minds::note_death(Who who) {
  dying.push_back(who);
  agenda.rerank(false);
  agenda.wake_watchers(who, Watch::kOnlyDeath);
  if (!store.minds.holds(who)) return;
  const Mind& mind = store.minds[who];
  // An order that kills its own agent may still return, and be done.
  if (who != acting) finish(mind.running, Status::failed);
  while (mind.first != kNothing) finish(mind.first, Status::failed);
}

// The newborn are the last rows.
void Minds::kill_unplaced() {
  for (const auto& kind : world.kinds) {
    if (kind->position() == nullptr || kind->info.role != protocol::Role::agents) continue;
    int32_t row = kind->count();
    while (row > 0 && kind->id(row - 1) >= kind->settled_next_id) --row;
    for (; row < kind->count(); ++row) {
      if (!std::isnan(kind->position()->columns[0].get(row)) || kind->is_dead(row)) continue;
      note_death({kind->index, kind->slot_of(row)});
      kind->kill(row);
    }
  }
}

void Minds::start_again(Who who) {
  Mind& mind = store.minds[who];
  store.for_each_queued(mind, [&](int32_t /*ticket*/) { count(who, 1); });
  const int32_t code = store.tickets[mind.running].code;
  if (store.tickets[mind.running].is_open()) interrupt(who);
  if (mind.running != kNothing) release(mind.running);
  mind.running = kNothing;
  if (mind.point != kNoPoint) {
    mind.running = store.tickets.add({.mind = who,
                                      .code = std::max(code, kIdle),
                                      .uses = 1,
                                      .status = Status::cancelled,
                                      .shown = Status::cancelled});
  }

  std::vector<int32_t> unknown;
  store.for_each_queued(mind, [&](int32_t ticket) {
    if (store.tickets[ticket].code < kIdle) unknown.push_back(ticket);
  });
  for (const int32_t ticket : unknown) finish(ticket, Status::failed);
  wake(who);
}

void Minds::start_again() {
  for (const Brain& brain : brains) {
    if (brain.kind == nullptr) continue;
    brain.kind->index_slots();
    for (int32_t row = 0; row < brain.kind->count(); ++row) {
      const Who who{brain.kind->index, brain.kind->slot_of(row)};
      if (store.minds.holds(who) && !store.minds[who].is_blank()) start_again(who);
    }
  }
}

}  // namespace skein::minds
