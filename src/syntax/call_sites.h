#pragma once

#include <deque>
#include <map>
#include <span>
#include <unordered_map>

#include "syntax/insertions.h"

namespace skein::syntax {

/// What one place on a running function's stack holds.
struct Slot {
  enum class Holds : uint8_t {
    nothing,     ///< Nothing that need be kept.
    variable,    ///< `local`
    copy,        ///< Of `local`, which the running assignment is going to change.
    loop_state,  ///< One of the three values of `loop`: its index, limit and step, or its iterator, state and control.
    operand,     ///< The value of `operand`, which waits for the rest of its expression or statement.
    method,      ///< The function that the method call `operand` has found.
    table,       ///< What the constructor `operand` has made so far.
    mark         ///< `mark`
  };

  Holds holds = Holds::nothing;
  const Local* local = nullptr;
  const Statement* loop = nullptr;
  const Expression* operand = nullptr;
  int mark = 0;
  int number = 0;  ///< From 1, as lua_getlocal counts.
  const Slot* below = nullptr;
};

/// A place at which a function may be paused: a call, or a `for` that calls its iterator.
struct CallSite {
  size_t place = 0;  ///< The offset after the call, or after the first letter of `for`. Saves name it by this.
  const Function* function = nullptr;
  const Expression* call = nullptr;  ///< Null for an iterator.
  int line = 0;
  std::string name;           ///< By which LuaJIT knows what is called. Empty where it has none.
  const Slot* top = nullptr;  ///< Of the slots that are in use meanwhile.
  std::vector<int> marks;     ///< That are put round its call, the outermost first.

  [[nodiscard]] int slot_count() const { return top == nullptr ? 0 : top->number; }
  /// The mark that is in its last slot, or 0. In `f():g()` a mark of the second call is there for the first too.
  [[nodiscard]] int mark_on_top() const { return top == nullptr ? 0 : top->mark; }
  /// The lowest first.
  [[nodiscard]] std::vector<const Slot*> slots() const;
};

/// Every site of a rewritten chunk, and what the slots hold at each.
///
/// Of a paused function, Lua's debug interface tells the line, the number of slots in use, their values, and the name
/// of what it has called. That nearly always singles out one site. A call that it would confuse with an earlier one
/// gets a mark: it is rewritten as an argument of a function that gives it back, after a number that then lies in a
/// slot.
///
/// A mark tells a site only from those that have another mark in that slot. At any other the slot may be one that
/// LuaJIT has not written, with an old mark still in it. So a call gets marks until its number of slots, its name or
/// its last mark sets it apart. Lifetime: the chunk outlives it.
class CallSites {
 public:
  CallSites(const Chunk& chunk, const std::set<std::string>& may_fail);
  CallSites(const CallSites&) = delete;
  CallSites& operator=(const CallSites&) = delete;

  const Chunk& chunk;
  const Insertions insertions;

  [[nodiscard]] int line_at(size_t offset) const;
  [[nodiscard]] std::span<const int> marks_of(const Expression& call) const;
  [[nodiscard]] std::span<const CallSite* const> on_line(int line) const;
  /// Null if there is none.
  [[nodiscard]] const CallSite* at(size_t place) const;
  /// Whether a function that is paused there may look just as it would at another site.
  [[nodiscard]] bool has_twin(const CallSite& site) const;
  /// Whether its closures look just like those of another function.
  [[nodiscard]] bool has_twin(const Function& function) const;
  /// The locals from outside a function that it, or one inside it, names.
  [[nodiscard]] const std::vector<const Local*>& captured_by(const Function& function) const;
  /// Whether several functions can see a change to it.
  [[nodiscard]] bool is_shared(const Local& local) const { return local.reassigned && captured_.contains(&local); }

 private:
  class Finder;

  std::vector<size_t> line_starts_;
  std::deque<Slot> slots_;
  std::deque<CallSite> sites_;
  std::unordered_map<int, std::vector<const CallSite*>> by_line_;
  std::unordered_map<size_t, const CallSite*> by_place_;
  std::vector<std::vector<const Local*>> captured_by_;  ///< By function.
  std::set<const Local*> captured_;
};

/// The name by which LuaJIT knows a value in its messages, or "".
[[nodiscard]] std::string name_in_messages(const Expression& value);

}  // namespace skein::syntax
