#pragma once

#include <functional>
#include <memory>
#include <set>

#include "lower/value.h"

namespace skein::lower {

/// Thrown out of an expression that never gives a value, once its region has been ended.
struct Unreachable {};

/// Builds structured control flow, and carries the variables that may change through it.
/// Where paths meet, variables that differ become the results of an `if` or a block, or a loop's parameters.
class Flow {
 public:
  using Code = std::function<Values()>;
  /// Names a variable. They are numbered as they are made.
  using Slot = int;
  using Label = ir::Label;

  static constexpr Slot kNoSlot = -1;

  Flow(ir::Builder& builder, ValueStore& values) : builder_(builder), values_(values) {}

  /// False once the current region has ended, so that what follows cannot run.
  [[nodiscard]] bool is_live() const { return builder_.region->end == ir::Region::End::open; }
  [[nodiscard]] int loop_depth() const { return loop_depth_; }
  /// The tables in registers that have been made stale.
  [[nodiscard]] const std::set<Slot>& lost_tables() const { return lost_tables_; }

  /// If it is set, it hears of each table in memory that may live on outside all but `depth` loops.
  std::function<void(int family, int depth)> on_outliving;

  /// A variable. One with an `owner` is nil wherever its owner has a value and it has none.
  Slot new_slot(Slot owner = kNoSlot);
  [[nodiscard]] Value get(Slot slot) const { return read(state_, slot); }
  void set(Slot slot, Value value);

  /// Gives what the side that ran gave.
  Values branch(Reg condition, const Code& then, const Code& otherwise, bool rare = false);
  /// A branch with one side, and no values.
  void only_if(Reg condition, const std::function<void()>& then);
  /// Gives what the exits carried. Code that reaches its end exits with what it returned.
  Values block(const std::function<Values(Label)>& code, Op op = Op::block);
  void exit(Label label, Values values = {});
  /// An exit to a block after which no variable is read.
  [[noreturn]] void abandon(Label label);
  /// Repeats `code` until it exits. It is run as often as it takes to learn the types of the variables.
  /// False if they never settle.
  bool loop(const std::function<void()>& code);
  /// Whether a loop should go through its code just once and leave. The first try at the loop around it only looks for
  /// what changes; with tries of their own, loops would cost twice as much for each level that they nest.
  bool cuts_loop_short();
  /// Ends the current region.
  void end_in_failure(int site, std::vector<Reg> values);
  /// The same, from inside an expression.
  [[noreturn]] void fail(int site, std::vector<Reg> values);

 private:
  /// By slot. Null for a variable that has no value on this path.
  using State = std::vector<Value>;
  /// The variables that a loop carries from turn to turn.
  using Carried = std::map<Slot, Layout>;
  /// How one way through the code ended.
  struct Path {
    ir::Region* region;
    State state;
    Values values;
  };
  /// A block that is being built, and the paths that have left it so far.
  struct Target {
    Label label;
    int loop_depth;
    std::vector<Path> paths;
  };
  /// What paths that meet must hand over.
  struct Meeting {
    std::vector<Slot> slots;
    std::vector<Layout> layouts;    ///< Of the slots, then of the values, with a boolean before each unsure one.
    std::vector<Reg> regs;          ///< For all the layouts in turn; kNoReg where the paths differ.
    size_t sure_values = SIZE_MAX;  ///< How many values every path gives.
  };

  [[nodiscard]] Value read(const State& state, Slot slot) const;
  Path run_in(ir::Region& region, const Code& code);
  void splice(ir::Region& region);
  void append_guard(ir::Instruction choice);
  [[nodiscard]] bool is_outer(Reg reg, Reg first_inner) const;
  [[nodiscard]] bool passes_unchanged(const std::vector<Path>& paths, Slot slot, Reg first_inner) const;
  [[nodiscard]] Slot first_in_doubt(const std::vector<Path>& paths, Slot from, Reg first_inner) const;
  [[nodiscard]] Reg common_reg(const std::vector<std::vector<Reg>>& given, size_t place, Reg first_inner) const;
  Meeting meet(std::vector<Path>& paths, Reg first_inner);
  Values resume(Meeting& meeting, const std::vector<Reg>& results);
  std::vector<Reg> new_results(const ir::Region& path);
  Value out_of_loop(Value value, int depth, Slot first_lost_table = INT32_MAX);
  void note_outliving(Value value, int depth, std::set<Slot>& tables_seen) const;
  [[nodiscard]] Slot made_with(Slot slot) const { return owners_[slot] != kNoSlot ? owners_[slot] : slot; }
  void take_parameters(const Carried& carried, ir::Region& body);
  bool widen(Carried& carried, const State& entry, const State& header, Slot first_inner);

  ir::Builder& builder_;
  ValueStore& values_;
  State state_;
  std::vector<Slot> owners_;
  std::vector<Target> targets_;
  std::vector<Slot> first_slots_;  ///< Of each loop that is being built.
  std::set<Slot> lost_tables_;
  Label labels_ = 0;
  int loop_depth_ = 0;
  bool scouting_ = false;   ///< This is the first try at a loop.
  bool cut_short_ = false;  ///< In this try, a loop inside was not gone through in full.
};

/// A local's binding, and through `outer` all that are in scope.
struct Scope {
  const syntax::Local* local;
  Value value;  ///< Null for one that is reassigned, and so has a slot.
  Flow::Slot slot;
  const Scope* outer;
  bool is_boxed = false;  ///< `value` is a table that holds it: see Family::is_variable.
};

struct Closure {
  const syntax::Function* function;
  const Scope* scope;
  int host_function;  ///< Holds the upvalues that `scope` lacks.
  int loop_depth;     ///< At which it was made.
  int number = 0;     ///< Counts those that a lowering has made.
};

}  // namespace skein::lower
