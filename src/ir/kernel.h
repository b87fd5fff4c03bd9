#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/symbol.h"

namespace skein::ir {

/// Names a value that one instruction defines.
using Reg = int32_t;
/// Names a block, for the exits that leave it.
using Label = int;

constexpr Reg kNoReg = -1;
/// The most lanes that a kernel is ever run with.
constexpr int kMaxLanes = 8;
/// The most values that one failure reports.
constexpr size_t kMaxFailureValues = 8;

enum class Type : uint8_t { f64, i64, boolean };

/// Each operation is given as (arguments) -> results, then the other members of Instruction that it uses.
/// A `number` is an f64 or an i64, `bits` an i64 or a boolean, and `any` any type; within one line, each is one type.
enum class Op : uint8_t {
  // The prologue holds these and nothing else.
  constant,   ///< () -> any. `bits` holds the value.
  undefined,  ///< () -> any. No lane that gets it uses it.
  input,      ///< () -> f64. The launch's captured number `input`.
  key,        ///< () -> i64. The rule's random key.
  lane,       ///< () -> i64. The agent's place among those that run together. No result may depend on it.

  row,   ///< () -> i64. The agent's row; for a mind, its slot.
  id,    ///< () -> f64. The id of a mind's agent.
  copy,  ///< (any) -> any

  add,           ///< (number, number) -> number. Integers wrap, here and in the next two.
  subtract,      ///< (number, number) -> number
  multiply,      ///< (number, number) -> number
  divide,        ///< (f64, f64) -> f64
  negate,        ///< (f64) -> f64
  abs,           ///< (f64) -> f64
  sqrt,          ///< (f64) -> f64
  floor,         ///< (f64) -> f64
  ceil,          ///< (f64) -> f64
  round_to_f32,  ///< (f64) -> f64

  less,     ///< (number, number) -> boolean. False for a NaN, here and in the next two.
  at_most,  ///< (number, number) -> boolean
  equal,    ///< (number, number) -> boolean

  and_,                ///< (bits, bits) -> bits
  or_,                 ///< (bits, bits) -> bits
  xor_,                ///< (bits, bits) -> bits
  shift_left,          ///< (i64, i64) -> i64. The count is from 0 to 63, here and in the next two.
  shift_right,         ///< (i64, i64) -> i64
  shift_right_signed,  ///< (i64, i64) -> i64

  select,   ///< (boolean, any, any) -> any. The second if the first is true, and otherwise the third.
  to_f64,   ///< (i64) -> f64. Of a number below 2^51 in size, or up to 2^53 if `large`.
  to_i64,   ///< (f64) -> i64. Of a whole number within the same bounds.
  bits_of,  ///< (f64) -> i64

  /// (boolean) -> boolean. True only where it is true for all the agents that run together.
  /// Both answers must lead to one result.
  everyone,
  maths,  ///< (f64) or (f64, f64) -> f64. `symbol` is a MathFunction.
  load,   ///< (i64 index) -> f64, or i64 from whole numbers. `symbol` is a buffer or a captured list.
  store,  ///< (i64 index, the type that a load gives) -> (). `symbol` is a buffer.
  /// (i64 index) -> (). Says that this element of the buffer `symbol` will soon be loaded. Any index is safe.
  prefetch,
  item,  ///< (i64 list, i64 index) -> f64. Reads a list that a call gave.
  put,   ///< (i64 list, i64 index, f64) -> (). Writes to a table that the kernel has made.
  /// (its written parameters) -> its result. `symbol` is an Intrinsic. An int32 or a list is an i64 here.
  call,
  poll,  ///< () -> (). Fails at `site` if the run must stop.

  // These are for minds, whose kernels have one lane and can be entered at each `point`. A point's arguments are its
  // frame: they are written out as it is passed, and read back as it is entered. See frames.h.
  recall,  ///< (i64 index) -> f64. Reads a word of the turn.
  note,    ///< (i64 index, f64) -> (). Writes one.
  pause,   ///< (any, ...) -> (). Returns from the kernel. What follows runs only when it is entered here.
  later,   ///< (any, ...) -> boolean. False as it is passed, and true when it is entered. Only an `if` uses that.

  if_,    ///< (boolean) -> what its two regions yield. The first is for true, and `rare` says that it seldom runs.
  block,  ///< () -> what the exits to `label` carry. Its one region is left in no other way.
  once,   ///< A block that need not run again while what it uses is the same.
  loop,   ///< (the first values of its region's parameters) -> (). Its one region repeats until an exit leaves it.
};

struct Region;

struct Instruction {
  Op op = Op::undefined;
  std::vector<Reg> results;
  std::vector<Reg> args;
  std::vector<std::unique_ptr<Region>> regions;

  // Op says which operation uses which of these.
  int64_t bits = 0;
  int input = -1;
  int symbol = -1;  ///< An index into Kernel::symbols.
  int site = -1;    ///< An index into the sites that lowering lists beside the kernel.
  int point = -1;
  Label label = -1;
  bool rare = false;
  bool large = false;

  [[nodiscard]] bool is_block() const { return op == Op::block || op == Op::once; }
};

/// Instructions that run in order, and then one way to go on.
struct Region {
  enum class End : uint8_t {
    open,        ///< It is still being built.
    yield,       ///< `args` become the results of its `if`.
    exit,        ///< `args` become the results of the block `label`, which is around it.
    repeat,      ///< `args` become its own parameters. Only a loop's region ends so.
    fail,        ///< The kernel fails at `site`, and reports `args`, which are f64s.
    unreachable  ///< Its last instruction never comes back.
  };

  std::vector<Reg> parameters;
  std::vector<Instruction> code;
  End end = End::open;
  std::vector<Reg> args;
  Label label = -1;
  int site = -1;

  [[nodiscard]] bool exits_to(Label block) const { return end == End::exit && label == block; }
};

/// What one agent does, as structured scalar code with no address in it.
/// A value may be used after its region has ended, but not after its loop has.
struct Kernel {
  std::vector<Type> types;      ///< By register.
  std::vector<Symbol> symbols;  ///< All that it reads, writes or calls.
  bool buffers_stay = false;    ///< Nobody is born while it runs, so no buffer moves.
  Region prologue;              ///< Values that are fixed for a launch.
  Region body;

  /// What a `call` calls.
  [[nodiscard]] const runtime::Intrinsic& callee(const Instruction& call) const {
    return *std::get<const runtime::Intrinsic*>(symbols[call.symbol]);
  }
};

/// The type of a register that holds such an element, or such a value of an intrinsic's.
[[nodiscard]] Type type_for(world::Storage storage);
[[nodiscard]] Type type_for_parameter(runtime::CType parameter);
[[nodiscard]] Type type_for_result(runtime::CType result);

[[nodiscard]] std::string_view name_of(Op op);

/// Visits a region and all those inside it.
void for_each_region(const Region& region, const std::function<void(const Region&)>& visit);

/// Kernels with the same text have the same code.
[[nodiscard]] std::string to_text(const Kernel& kernel);

}  // namespace skein::ir
