#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "ir/builder.h"
#include "lower/captures.h"

namespace skein::lower {

using ir::Op;
using ir::Reg;
using ir::Type;

struct Variant;
struct Closure;
/// What is known of a Lua value at one point of the code. It lives as long as its ValueStore.
using Value = const Variant*;
using Values = SmallVector<Value, 4>;
/// The registers of one value.
using Parts = SmallVector<Reg, 4>;
/// Strings, tables and functions of the host. A nil stands for an entry that is never chosen.
using Options = std::vector<HostValue>;

enum class Shape : uint8_t {
  nil,
  boolean,  ///< regs: its value
  number,   ///< regs: its value
  record,   ///< regs: its parts; `object` is its metatable
  choice,   ///< regs: an index into `options`
  pooled,   ///< The string in a field. regs: its number in the world's pool
  table,    ///< A local table in registers, named by `object`
  heap,     ///< A local table in memory. regs: its address; `object` is its Family
  closure,
  sequence,  ///< A closure that is given a loop's body, and calls it for each turn. See Evaluator::iterator_of for
             ///< `pieces`
  body,      ///< A loop's body, named by `object`
  text,      ///< `pieces` joined; good only for a message
  stale      ///< Made inside a loop that has ended
};

/// One of the types that a value may have.
struct Alternative {
  Shape shape = Shape::nil;
  Parts regs;
  int object = 0;
  const Options* options = nullptr;
  const Closure* closure = nullptr;
  Value pieces = nullptr;
  Reg when = ir::kNoReg;  ///< Whether this is the one that the value takes.

  [[nodiscard]] bool is_nil_or_boolean() const { return shape == Shape::nil || shape == Shape::boolean; }
  /// Whether the kernel does not hold enough of it to tell what it equals.
  [[nodiscard]] bool is_vague() const { return shape == Shape::text || shape == Shape::stale; }
  /// Whether one set of registers can hold either.
  [[nodiscard]] bool is_like(const Alternative& other) const {
    return shape == other.shape && object == other.object && closure == other.closure && pieces == other.pieces;
  }
  bool operator==(const Alternative&) const = default;
};

/// Just one of its alternatives holds for each agent, and no two of them are alike.
struct Variant {
  std::vector<Alternative> alternatives;
  /// For a result that some paths do not give, and for which nil then stands in: whether it is given.
  Reg is_given = ir::kNoReg;
  Reg latest = ir::kNoReg;  ///< The last to be made of its alternatives' registers, other than those of the prologue.

  [[nodiscard]] bool may_be_absent() const { return is_given != ir::kNoReg; }
  [[nodiscard]] bool is_mixed() const { return alternatives.size() > 1; }
};

/// The registers that can hold any of several values, where paths of control meet.
/// For each alternative in turn they are its `when`, unless it is the only one, and then its `regs`.
struct Layout {
  Variant variant;  ///< Its registers mean nothing.
  std::vector<Type> types;
};

/// Makes values, and moves them to and from registers.
class ValueStore {
 public:
  using Reading = Captures::Reading;

  ValueStore(ir::Builder& builder, Captures& captures);

  /// Whether an input is copied as it is read. A mind must keep what it read before a pause.
  bool copies_inputs = false;

  Value make(std::vector<Alternative> alternatives);
  Value one(Alternative alternative);
  Value perhaps_absent(Value value, Reg is_given) {
    return &variants_.emplace_back(Variant{value->alternatives, is_given, value->latest});
  }
  [[nodiscard]] Value nil() const { return nil_; }
  Value boolean(Reg reg) { return of_register(Shape::boolean, reg); }
  Value boolean(bool value) { return boolean(builder_.boolean(value)); }
  Value number(Reg reg) { return of_register(Shape::number, reg); }
  Value constant(const HostValue& value);
  Value string(const std::string& text);
  /// A value of the host's, whose numbers are inputs.
  Value input(const Reading& reading);
  /// The reading that `index` picks. Those not `possible` are never picked.
  Value pick(Reg index, const std::vector<Reading>& readings, const std::vector<bool>& possible);
  /// The whole number that `numbering` gives to whichever option is chosen.
  Reg number_for_each(const Alternative& choice, const std::function<double(const HostValue&)>& numbering);
  /// The same where the numbers depend on what the run has done so far. The kernel is then given them as it is
  /// launched, so that its text, by which caches and packs know it, is the same in every run.
  Reg input_for_each(const Alternative& choice, const std::function<double(const HostValue&)>& numbering);

  /// The number in the world's pool of whichever option is chosen; -1 for one that is no string.
  Reg pool_number(const Alternative& choice);
  /// The place among `options` of the string that has this number in the pool; -1 if it is not there.
  Reg place_of_pooled(Reg number, const Options& options);

  /// The host's value, if it is certain to be one.
  [[nodiscard]] std::optional<HostValue> known(const Alternative& alternative) const;
  [[nodiscard]] std::optional<HostValue> known(Value value) const;
  Reg truth(Value value);
  /// The value, given that it is true, or given that it is not.
  Value narrowed(Value value, bool truth);
  /// The value, given that Lua's `type` names it so, or given that it does not.
  Value narrowed(Value value, std::string_view type, bool is_so);

  /// Null values are left out: nothing will read them.
  Layout layout(const Values& values);
  /// Adds the registers that hold the value in that layout.
  void flatten(Value value, const Layout& layout, std::vector<Reg>& into);
  /// The value that such registers hold.
  Value rebuild(const Layout& layout, std::span<const Reg> regs);

 private:
  /// Whole numbers to pick among. Those that are absent are never picked.
  using Constants = std::vector<std::optional<double>>;

  Value of_register(Shape shape, Reg reg);
  Value only_option(HostValue option);
  Reg look_up(Reg index, const std::vector<Reading>& readings, size_t part);
  Reg look_up(Reg index, const Constants& constants);
  [[nodiscard]] Constants numbers_of(const Alternative& choice,
                                     const std::function<double(const HostValue&)>& numbering) const;
  Reg fixed_input(double whole);
  Reg look_up_inputs(Reg index, const Constants& numbers);
  Reg pick_part(Reg index, const std::vector<Reading>& readings, const std::vector<size_t>& members, Shape shape,
                size_t part);
  [[nodiscard]] Type type_for_part(const std::vector<const Alternative*>& members, size_t part) const;
  const Options* united(const Options* a, const Options* b);
  Reg renumbered(const Alternative& choice, const Options& options);

  ir::Builder& builder_;
  Captures& captures_;
  std::deque<Variant> variants_;
  std::deque<Options> options_;
  // The commonest values are made once.
  std::vector<Value> by_register_;
  std::vector<Value> by_object_;
  std::unordered_map<std::string, Value> by_text_;
  Value nil_;
};

}  // namespace skein::lower
