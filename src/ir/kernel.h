#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace skein::ir {

/// Names a value that one instruction defines.
using Reg = int32_t;

enum class Type : uint8_t { f64, i64, boolean };
enum class Memory : uint8_t { f64, f32, i32, u8, address };

enum class Op : uint8_t {
  constant,   ///< `detail` holds its bits.
  undefined,  ///< Never used by a lane that gets it.
  input,      ///< Word `detail` of the launch's inputs.
  row,        ///< The agent's row.
  key,        ///< The rule's random key.
  lane,
  copy,
  add,
  subtract,
  multiply,
  divide,
  negate,
  abs,
  sqrt,
  floor,
  ceil,
  round_to_f32,
  less,
  at_most,
  equal,
  and_,
  or_,
  xor_,
  shift_left,
  shift_right,
  shift_right_signed,
  select,
  to_f64,  ///< This and the next take whole numbers below 2^51, or up to 2^53 if `detail` is 1.
  to_i64,
  bits_of,
  everyone,  ///< True only where true for all the agents that run together. Both answers must give one result.
  maths,     ///< args: where a MathFunction's code is listed, then its arguments.
  load,      ///< args: address, index. Accesses with different `detail` never overlap.
  store,     ///< args: address, index, value.
  call,      ///< args: function, then arguments as in `signature`.
  poll,      ///< Fails at site `detail` if the run must stop.
  if_,       ///< Two regions that yield the results. `detail` is 1 if the first is rare.
  block,     ///< Its region is left by exits to the label `detail`, which carry the results.
  once,      ///< A block that need not run again while what it uses is the same.
  loop,      ///< Its region starts with `args` as its parameters, and is left only by exits.
};

/// The `detail` of a load from a buffer that is small and never changes, or from one that only calls change.
constexpr int64_t kConstantMemory = -1, kListMemory = -2, kAddressMemory = -3;

struct Region;

struct Instruction {
  Op op = Op::undefined;
  std::vector<Reg> results, args;
  int64_t detail = 0;
  Memory memory = Memory::f64;
  std::string signature;  ///< As in runtime/intrinsics.h.
  std::vector<std::unique_ptr<Region>> regions;
};

struct Region {
  enum class End : uint8_t { open, yield, exit, repeat, fail, unreachable };
  std::vector<Reg> parameters;
  std::vector<Instruction> code;
  End end = End::open;
  int target = 0;  ///< The label of an exit, or the site of a failure.
  std::vector<Reg> args;
};

/// What one agent does, as structured scalar code with no address in it.
/// A value may be used after its region has ended, but not after its loop has.
struct Kernel {
  std::vector<Type> types;
  Region prologue;  ///< Constants and inputs: the same for every agent.
  Region body;
};

/// Visits a region and all those inside it.
void for_each_region(const Region& region, const std::function<void(const Region&)>& visit);

/// Kernels with the same text have the same code.
[[nodiscard]] std::string to_text(const Kernel& kernel);

/// Turns blocks whose exits all stand at their end into plain `if`s, which need no masks. Then drops what is unused.
void simplify(Kernel& kernel);

}  // namespace skein::ir
