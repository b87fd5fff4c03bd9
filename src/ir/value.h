#pragma once

#include <deque>
#include <functional>

#include "ir/builder.h"
#include "ir/captures.h"

namespace skein::ir {

struct Variant;
struct Closure;
/// What is known of a Lua value at one point of the code. It lives as long as its ValueStore.
using Value = const Variant*;
using Values = std::vector<Value>;
/// Strings, tables and functions of the host. A nil stands for an entry that is never chosen.
using Options = std::vector<HostValue>;

enum class Shape : uint8_t {
  nil,
  boolean,  ///< regs: its value
  number,   ///< regs: its value
  record,   ///< regs: its parts; `object` is its metatable
  choice,   ///< regs: an index into `options`
  table,    ///< A local table, named by `object`
  closure,
  sequence,  ///< A closure that is given a loop's body, and calls it for each turn
  body,      ///< A loop's body, named by `object`
  text,      ///< `pieces` joined; good only for a message
  stale      ///< Made inside a loop that has ended
};

struct Alternative {
  Shape shape = Shape::nil;
  std::vector<Reg> regs;
  int object = 0;
  const Options* options = nullptr;
  const Closure* closure = nullptr;
  Value pieces = nullptr;
  Reg when = -1;  ///< Whether this is the one that the value takes.

  /// Whether one set of registers can hold either.
  [[nodiscard]] bool is_like(const Alternative& other) const {
    return shape == other.shape && object == other.object && closure == other.closure && pieces == other.pieces;
  }
  bool operator==(const Alternative&) const = default;
};

struct Variant {
  std::vector<Alternative> alternatives;
  bool may_be_absent = false;  ///< A result that some paths do not give, and for which nil stands in.
};

/// The registers that can hold any of several values, where paths of control meet.
struct Layout {
  Variant variant;  ///< Its registers mean nothing.
  std::vector<Type> types;
};

/// Makes values, and moves them to and from registers.
class ValueStore {
 public:
  ValueStore(Builder& builder, Captures& captures);

  Value make(std::vector<Alternative> alternatives);
  Value one(Alternative alternative) { return make({std::move(alternative)}); }
  Value perhaps_absent(Value value) { return &variants_.emplace_back(Variant{value->alternatives, true}); }
  [[nodiscard]] Value nil() const { return nil_; }
  Value boolean(Reg reg) { return one({Shape::boolean, {reg}}); }
  Value boolean(bool value) { return boolean(builder_.boolean(value)); }
  Value number(Reg reg) { return one({Shape::number, {reg}}); }
  Value constant(const HostValue& value);
  Value string(std::string text) { return constant(HostValue::of(std::move(text))); }
  /// A value of the host's, whose numbers are inputs.
  Value input(const Captures::Reading& reading);
  /// The reading that `index` picks. Those not `possible` are never picked.
  Value pick(Reg index, const std::vector<Captures::Reading>& readings, const std::vector<bool>& possible);

  /// The host's value, if the alternative is certain to be one.
  [[nodiscard]] std::optional<HostValue> known(const Alternative& alternative) const;
  Reg truth(Value value);
  /// The value, given that it is true, or given that it is not.
  Value narrowed(Value value, bool truth);
  /// The value, given that Lua's `type` names it so, or given that it does not.
  Value narrowed(Value value, std::string_view type, bool is_so);

  /// Null values are left out: nothing will read them.
  Layout layout(const Values& values);
  void flatten(Value value, const Layout& layout, std::vector<Reg>& into);
  /// Takes `layout.types.size()` registers.
  Value rebuild(const Layout& layout, const Reg* regs);

 private:
  Reg look_up(Reg index, const std::vector<Captures::Reading>& readings, size_t part);
  Reg look_up(Reg index, const std::vector<double>& constants);
  const Options* united(const Options* a, const Options* b);
  Reg renumbered(const Alternative& choice, const Options& options);

  Builder& builder_;
  Captures& captures_;
  std::deque<Variant> variants_;
  std::deque<Options> options_;
  Value nil_;
};

}  // namespace skein::ir
