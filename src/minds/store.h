#pragma once

#include <map>
#include <set>
#include <string>

#include "minds/pool.h"
#include "minds/who.h"

// All that minds are made of, as plain data, but for the coroutines of those that run on LuaJIT.
namespace skein::minds {

/// A place at which a mind's code can be entered: the start of a handler, a pause, or a deferred function. Those of
/// compiled code count up from kFirstCompiled, over all the programs that a simulation makes.
using Point = int32_t;
constexpr Point kNoPoint = 0;
constexpr Point kOnLuaJit = 1;
constexpr Point kFirstCompiled = 2;

/// The code of idle. Those of a kind's orders count from 1, as the values of its field `doing` do.
constexpr int32_t kIdle = 0;

/// What an order is given.
struct Argument {
  enum class Sort : uint8_t {
    nil,
    boolean,  ///< 1 or 0.
    number,   ///< Itself.
    vec2,     ///< Its parts, here and in the next.
    vec3,
    agent,     ///< Its kind, slot and id.
    text,      ///< Its number in the world's pool, which it has for good.
    constant,  ///< Its place in minds/constants.lua.
    kept,      ///< The address of a table that compiled code made, and the Point of the handler that takes it.
    of_lua     ///< Nothing: the ticket's Lua object has it.
  };

  Sort sort = Sort::nil;
  std::array<double, 3> parts{};
};

enum class Status : uint8_t { queued, running, done, failed, cancelled };

/// An order that came from outside. Its ticket has this, and so have those that its handler gives.
struct Command {
  int64_t serial = 0;  ///< 0 for an order of the model's own.
  int32_t name = 0;    ///< A place in Store::command_names.
};

struct Ticket {
  Argument argument;
  double priority = 0;
  Command command;
  Who mind;  ///< The slot means nothing once it has ended.
  int32_t code = kIdle;
  int32_t before = kNothing;  ///< These two link its queue in a circle.
  int32_t after = kNothing;
  int32_t waiters = kNothing;
  int32_t uses = 0;  ///< It goes when nothing names it any more.
  Status status = Status::failed;
  Status shown = Status::failed;  ///< What a model reads. In a wave it lags behind.
  bool is_of_lua = false;         ///< A Lua object stands for it.

  [[nodiscard]] bool is_open() const { return status <= Status::running; }
  [[nodiscard]] bool seems_open() const { return shown <= Status::running; }
};

/// A wait is one condition on an agent, or else a head and the list of conditions that follows it.
struct Condition {
  enum class Form : uint8_t {
    agent,   ///< `number` is the resource of a field that must come true, or Watch::kOnlyDeath.
    ticket,  ///< `number` is the ticket that must end.
    met,     ///< Stands for a ticket that had ended before the wait began.
    all_of,  ///< A head. `number` is how many tickets have yet to end.
    any_of   ///< A head.
  };

  double id = 0;
  Who agent;
  int32_t number = 0;
  int32_t next = kNothing;
  int32_t waiter = kNothing;  ///< Of a ticket's, for as long as that seems open.
  Form form = Form::met;
};

/// One of the list of those who wait for a ticket.
struct Waiter {
  Who mind;
  int32_t before = kNothing;
  int32_t after = kNothing;
};

struct Mind {
  double wake_at = 0;
  int32_t running = kNothing;   ///< A ticket. It stays after a cancel, until the next turn.
  int32_t first = kNothing;     ///< Of the queue, which goes by priority and then by age.
  Point point = kNoPoint;       ///< Where its order, or idle, is paused.
  int32_t frame = kNothing;     ///< A record of what compiled code needs to go on from there.
  int32_t deferred = kNothing;  ///< The record of the last function that compiled code has deferred.
  /// The first of its conditions. The commonest wait, on a field of its own, has none: this is then `~resource`.
  int32_t wait = kNothing;

  [[nodiscard]] bool is_blank() const { return first == kNothing && point == kNoPoint && deferred == kNothing; }
};

/// The words with which the record of a deferred function starts.
struct DeferredWords {
  static constexpr int kPoint = 0;
  static constexpr int kEarlier = 1;  ///< The record of the one that was deferred before it.
  static constexpr int kFrame = 2;
};

/// A copy of it is a snapshot.
struct Store {
  /// For a long queue: the last ticket of each priority.
  using Levels = std::map<double, int32_t>;

  ByAgent<Mind> minds;
  Slab<Ticket> tickets;
  Slab<Condition> conditions;
  Slab<Waiter> waiters;
  Records frames;
  std::map<Who, Levels> levels;
  std::vector<int32_t> ended_of_lua;  ///< Tickets whose Lua objects have yet to hear of that.
  std::vector<std::string> command_names;
  int64_t commands = 0;  ///< The last serial.

  /// A new one, for an order of this name.
  Command add_command(const std::string& name);
  /// Of a mind that is paused: whether it has nothing to do but wait for a tick, and then go on.
  [[nodiscard]] bool is_on_timer(const Mind& mind) const {
    return (mind.first | mind.wait) == kNothing && (mind.running == kNothing || tickets[mind.running].is_open());
  }
  /// Whether that is so of a compiled one, and its tick has come.
  [[nodiscard]] bool is_up_from_timer(const Mind& mind, double tick) const {
    return mind.point >= kFirstCompiled && is_on_timer(mind) && mind.wake_at <= tick;
  }
  /// The first condition of a mind that has a wait.
  [[nodiscard]] Condition head_of_wait(Who who, double id) const {
    const int32_t wait = minds[who].wait;
    if (wait > kNothing) return conditions[wait];
    return {.id = id, .agent = who, .number = ~wait, .form = Condition::Form::agent};
  }
  /// Calls `visit` with the number of each ticket in a queue, in order.
  template <class Visit>
  void for_each_queued(const Mind& mind, Visit visit) const {
    for (int32_t at = mind.first; at != kNothing; at = tickets[at].after == mind.first ? kNothing : tickets[at].after)
      visit(at);
  }
};

}  // namespace skein::minds
