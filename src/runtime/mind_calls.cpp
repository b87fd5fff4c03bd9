// Minds' turns, waits and orders, for lua/skein/private/minds/.
#include "runtime/calls.h"

namespace skein::runtime {
namespace {

using minds::Condition;
using minds::Ending;

minds::Minds& minds_of(Worker* worker) { return worker->runtime.minds; }

void give_mind(Worker* worker, int doing, int queued, int idles, int at_once, int survives, double most) noexcept {
  guarded(worker, [&] {
    minds_of(worker).add_brain({.kind = &field_at(worker, doing).kind,
                                .doing = &field_at(worker, doing),
                                .queued = &field_at(worker, queued),
                                .idles = idles != 0,
                                .at_once = at_once != 0,
                                .survives_errors = survives != 0,
                                .max_orders = most});
  });
}

void add_leader(Worker* worker, int resource) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.chain.add(field_at(worker, resource)); });
}

// The number in the world's pool of what is wrong with that leader; 0, that of "", if nothing is.
int objection_to_leader(Worker* worker, int kind, int slot, int leader_kind, int leader_slot) noexcept {
  return guarded(worker, 0, [&] {
    const std::string text = worker->runtime.agenda.chain.objection({kind, slot}, {leader_kind, leader_slot});
    return text.empty() ? 0 : worker->runtime.world.strings.intern(text);
  });
}

void regroup(Worker* worker) noexcept { worker->runtime.agenda.rerank(true); }

void wake_watchers(Worker* worker, int kind, int slot, int resource) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.wake_watchers({kind, slot}, resource); });
}

void note_death(Worker* worker, int kind, int slot) noexcept {
  guarded(worker, [&] { minds_of(worker).note_death({kind, slot}); });
}

// Steps on LuaJIT.

void end_step(Worker* worker, int ending) noexcept {
  guarded(worker, [&] {
    if (Ending(ending) == Ending::paused) return worker->turn->pause(minds::kOnLuaJit);
    worker->turn->end_step(Ending(ending));
  });
}

// Takes the next step and says what it is, if it is one for LuaJIT.
int next_step(Worker* worker) noexcept {
  constexpr int kNone = int(minds::Step::What::none);
  if (worker->runtime.halt != Halt::none) return kNone;
  return guarded(worker, kNone, [&] {
    const minds::Step step = worker->runtime.round.peek();
    if (step.point != minds::kOnLuaJit) return kNone;
    worker->turn->take(step);
    return int(step.what);
  });
}

// Compiled steps. Points are counted within the running program.

void defer_compiled(Worker* worker, int point) noexcept {
  guarded(worker, [&] { worker->turn->defer(worker->turn->first_point + point); });
}

const double* make_kept(Worker* worker, int words, int cell_size, int family) noexcept {
  return guarded(worker, static_cast<const double*>(nullptr), [&] {
    const auto lock = minds_of(worker).lock();
    return worker->runtime.kept.make(words, cell_size, worker->turn->first_point, family, worker->turn->who());
  });
}

void keep_string(Worker* worker, int number) noexcept {
  guarded(worker, [&] {
    const auto lock = minds_of(worker).lock();
    worker->runtime.world.strings.keep_for_good(number);
  });
}

// Waits. Those that begin one give a minds::Answer.

void gather_conditions(Worker* worker, int is_any) noexcept {
  guarded(worker, [&] {
    worker->turn->conditions.assign(1, {.form = is_any != 0 ? Condition::Form::any_of : Condition::Form::all_of});
  });
}

Condition on_agent(int kind, int slot, double id, int resource) {
  return {.id = id, .agent = {kind, slot}, .number = resource, .form = Condition::Form::agent};
}

void add_agent_condition(Worker* worker, int kind, int slot, double id, int resource) noexcept {
  guarded(worker, [&] { worker->turn->conditions.push_back(on_agent(kind, slot, id, resource)); });
}

// Nothing stands for one that has ended.
void add_ticket_condition(Worker* worker, int ticket) noexcept {
  guarded(worker, [&] {
    std::vector<Condition>& conditions = worker->turn->conditions;
    if (minds_of(worker).store.tickets[ticket].seems_open()) {
      conditions.push_back({.number = ticket, .form = Condition::Form::ticket});
    } else if (conditions.at(0).form == Condition::Form::any_of) {
      conditions.push_back({.form = Condition::Form::met});
    }
  });
}

int wait_for_conditions(Worker* worker, double wake_at) noexcept {
  if (worker->runtime.halt == Halt::out_of_memory) return 0;
  return guarded(worker, 0, [&] { return worker->turn->wait(wake_at); });
}

int wait_for_agent(Worker* worker, int kind, int slot, double id, int resource, double wake_at) noexcept {
  return guarded(worker, 0, [&] {
    worker->turn->conditions.assign(1, on_agent(kind, slot, id, resource));
    return worker->turn->wait(wake_at);
  });
}

// Orders.

// Gives the ticket, or nothing if the mind orders itself without end. `how` has the bits of lists.h.
int give_order(Worker* worker, int kind, int slot, int code, double priority, int how, int sort, double a, double b,
               double c) noexcept {
  minds::Ticket ticket{.argument = {minds::Argument::Sort(sort), {a, b, c}},
                       .priority = priority,
                       .mind = {kind, slot},
                       .code = code,
                       .is_of_lua = (how & kOrderIsOfLua) != 0};
  if (ticket.argument.sort == minds::Argument::Sort::kept) ticket.argument.parts[1] += worker->turn->first_point;
  return guarded(worker, minds::kNothing, [&] { return worker->turn->give(ticket, (how & kOrderReplaces) != 0); });
}

// Gives what compiled code may keep of the ticket that it has just been given. If it keeps nothing, this is not called.
double hold_ticket(Worker* worker, int number) noexcept {
  guarded(worker, [&] {
    const auto lock = minds_of(worker).lock();
    worker->runtime.kept.hold(number, worker->turn->first_point, worker->turn->who());
    ++minds_of(worker).store.tickets[number].uses;
  });
  return kTicketHandles + number;
}

int ticket_status(Worker* worker, int ticket) noexcept { return int(minds_of(worker).store.tickets[ticket].shown); }

void cancel_order(Worker* worker, int ticket) noexcept {
  guarded(worker, [&] { worker->turn->cancel(ticket); });
}

double urgency(Worker* worker, int kind, int slot) noexcept { return minds_of(worker).urgency({kind, slot}); }

// Says that a ticket came from outside: with the same command as the last such, or with a new one.
void mark_command(Worker* worker, int number, int is_new) noexcept {
  guarded(worker, [&] {
    minds::Store& store = minds_of(worker).store;
    minds::Ticket& ticket = store.tickets[number];
    ticket.command = store.add_command(minds_of(worker).brains[ticket.mind.kind].name_of(ticket.code));
    if (is_new == 0) --store.commands;
    ticket.command.serial = store.commands;
  });
}

// One that has ended, and whose Lua object does not know it yet, or nothing. That must then call `let_go`.
int take_ended_ticket(Worker* worker) noexcept {
  std::vector<int32_t>& ended = minds_of(worker).store.ended_of_lua;
  if (ended.empty()) return minds::kNothing;
  const int32_t ticket = ended.back();
  ended.pop_back();
  return ticket;
}

// Gives its status.
int let_go(Worker* worker, int number) noexcept {
  minds::Ticket& ticket = minds_of(worker).store.tickets[number];
  const minds::Status status = ticket.shown;
  ticket.is_of_lua = false;
  guarded(worker, [&] { minds_of(worker).release(number); });
  return int(status);
}

// The orders of compiled modules, and of those whose agents act all at once, are written down and delivered later.

// `source` is 0 where agents take turns, and the part goes straight to the world's list. Gives 0 if there are too many.
int put_order(Worker* worker, double source, double form, double a, double b, double c) noexcept {
  std::vector<world::OrderPart>& parts = source == 0 ? worker->runtime.world.orders : worker->log.orders;
  if (parts.size() >= world::kMaxEffects) return 0;
  return guarded(worker, [&] { parts.push_back({source, form, a, b, c}); });
}

int count_order_parts(Worker* worker) noexcept { return int(worker->runtime.world.orders.size()); }

// Empties the world's list. The parts last until the next call, and have no count before them.
const double* take_order_parts(Worker* worker) noexcept {
  std::swap(worker->runtime.world.orders, worker->taken_orders);
  worker->runtime.world.orders.clear();
  return reinterpret_cast<const double*>(worker->taken_orders.data());
}

}  // namespace

std::vector<Intrinsic> mind_intrinsics() {
  return {
      intrinsic("give_mind", give_mind),
      intrinsic("add_leader", add_leader),
      intrinsic("objection_to_leader", objection_to_leader),
      intrinsic("regroup", regroup),
      intrinsic("wake_watchers", wake_watchers),
      intrinsic("note_death", note_death),
      intrinsic("end_step", end_step),
      intrinsic("next_step", next_step),
      intrinsic("defer_compiled", defer_compiled),
      intrinsic("make_kept", make_kept),
      intrinsic("keep_string", keep_string),
      intrinsic("gather_conditions", gather_conditions),
      intrinsic("add_agent_condition", add_agent_condition),
      intrinsic("add_ticket_condition", add_ticket_condition),
      intrinsic("wait_for_conditions", wait_for_conditions),
      intrinsic("wait_for_agent", wait_for_agent),
      intrinsic("give_order", give_order),
      intrinsic("hold_ticket", hold_ticket, Purity::pure),
      intrinsic("ticket_status", ticket_status, Purity::pure),
      intrinsic("cancel_order", cancel_order),
      intrinsic("urgency", urgency, Purity::pure),
      intrinsic("mark_command", mark_command),
      intrinsic("take_ended_ticket", take_ended_ticket),
      intrinsic("let_go", let_go),
      intrinsic("put_order", put_order),
      intrinsic("count_order_parts", count_order_parts),
      intrinsic("take_order_parts", take_order_parts),
  };
}

}  // namespace skein::runtime
