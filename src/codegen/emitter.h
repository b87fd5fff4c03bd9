#pragma once

#include <llvm-c/Core.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "ir/spread.h"
#include "kernels/launch.h"
#include "platform/instruction_set.h"

namespace skein::codegen {

/// Writes a kernel as one LLVM function, an agent a lane.
///
/// A value that all lanes share stays scalar, and an `if` on one is a branch. The rest is masked: a variable holds the
/// lanes that are running, both sides of an `if` run with their part of it, and results are blended. Lanes that exit a
/// block leave the mask, and join again at its end. A loop goes round until no lane is left in it.
/// Each lane does its own arithmetic in the kernel's order, and lanes never combine, so the width changes no bit.
/// Cheap code may run with an empty mask; code that stores, calls, loops or fails never does.
///
/// Its parts: emitter.cpp (the function and its tools), control.cpp (regions and masks), operations.cpp (arithmetic),
/// calls.cpp, memory.cpp (loads and stores) points.cpp (where a mind's kernel is left and entered again) and
/// gpu_forms.cpp (what differs on a GPU).
class Emitter {
 public:
  Emitter(LLVMModuleRef module, const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
          const platform::InstructionSet& set);
  Emitter(const Emitter&) = delete;
  ~Emitter();

  /// A function of the type kernels::Entry.
  LLVMValueRef emit(const std::string& name);

 private:
  using Value = LLVMValueRef;
  using Block = LLVMBasicBlockRef;
  using Reg = ir::Reg;
  using Instruction = ir::Instruction;

  /// Narrower vectors have no cheap masked stores, gathers or conversions.
  static constexpr unsigned kMaskRegisterLanes = 8;

  /// A place on the stack. LLVM turns these into registers and phis.
  struct Variable {
    Value address;
    LLVMTypeRef type;
  };
  struct OpenBlock {
    const Instruction* step;
    Block end;
    std::vector<Variable> results;
    Variable left;  ///< The lanes that have exited, if it is divergent.
  };

  // emitter.cpp
  void read_launch();
  void begin_lanes(Value end);
  [[nodiscard]] bool is_vector(Reg reg) const { return lanes_ > 1 && spreads_.of[reg] == ir::Spread::varying; }
  /// Such a value is held as its first lane's.
  [[nodiscard]] bool is_consecutive(Reg reg) const { return lanes_ > 1 && spreads_.of[reg] == ir::Spread::consecutive; }
  [[nodiscard]] bool is_shared(Reg reg) const { return !is_vector(reg) && !is_consecutive(reg); }
  [[nodiscard]] bool is_undefined(Reg reg) const { return spreads_.of[reg] == ir::Spread::unknown; }
  [[nodiscard]] bool is_divergent(ir::Label label) const { return lanes_ > 1 && spreads_.divergent.contains(label); }
  [[nodiscard]] LLVMTypeRef scalar_type(Reg reg) const;
  [[nodiscard]] LLVMTypeRef type(Reg reg) const { return widened(scalar_type(reg), is_vector(reg)); }
  [[nodiscard]] LLVMTypeRef widened(LLVMTypeRef scalar, bool wide = true) const {
    return wide ? LLVMVectorType(scalar, lanes_) : scalar;
  }
  [[nodiscard]] Value integer(int64_t value) const { return LLVMConstInt(i64_, uint64_t(value), 1); }
  [[nodiscard]] Value int32(unsigned value) const { return LLVMConstInt(i32_, value, 0); }
  /// The vector 0, 1, 2, ...
  [[nodiscard]] static Value count_up(LLVMTypeRef element, unsigned count);
  Value get(Reg reg);
  /// As a vector if `wide`, whatever its spread.
  Value get(Reg reg, bool wide);
  void define(Reg reg, Value value);
  Value splat(Value scalar);
  Value mask_bits(Value mask);
  Value any(Value mask);
  Value lowest_bit(Value bits);
  /// Of those that are running.
  Value first_lane() { return lowest_bit(mask_bits(read(mask_))); }
  Value in_first_lane(Reg reg);
  Value llvm_intrinsic(const char* name, std::vector<LLVMTypeRef> types, std::vector<Value> args);
  /// The address of an element.
  Value at(LLVMTypeRef element, Value base, Value index) { return LLVMBuildGEP2(b_, element, base, &index, 1, ""); }
  Value word(Value base, size_t index) { return at(i64_, base, integer(int64_t(index))); }
  Variable launch_member(size_t offset, LLVMTypeRef type);
  Variable variable(LLVMTypeRef type);
  Value read(const Variable& variable) { return LLVMBuildLoad2(b_, variable.type, variable.address, ""); }
  void write(const Variable& variable, Value value) { LLVMBuildStore(b_, value, variable.address); }
  Block new_block() { return LLVMAppendBasicBlockInContext(context_, function_, ""); }
  void continue_in(Block block) { LLVMPositionBuilderAtEnd(b_, block); }
  void jump(Block to) { LLVMBuildBr(b_, to); }
  void branch(Value condition, Block yes, Block no, bool rare = false);

  // control.cpp
  /// `on_yield` ends the last basic block, if the region yields or repeats.
  void region(const ir::Region& code, const std::function<void()>& on_yield);
  void instruction(const Instruction& step);
  void uniform_if(const Instruction& step);
  void masked_if(const Instruction& step);
  Value masked_side(const ir::Region& code, Value mask, bool rare, const std::function<void()>& keep_results);
  void block(const Instruction& step);
  void once(const Instruction& step);
  void loop(const Instruction& step);
  void exit(const ir::Region& from);
  void poll(const Instruction& step);
  void fail(int site, const std::vector<Reg>& values);
  [[nodiscard]] int cost(const ir::Region& code) const;
  std::vector<Variable> variables(const std::vector<Reg>& regs);
  void assign(const std::vector<Variable>& to, const std::vector<Reg>& like, const std::vector<Reg>& from);
  void adopt(const std::vector<Reg>& regs, const std::vector<Variable>& from);
  void go_on_if_any();

  // points.cpp
  void find_points();
  /// Ends the current block by going to the launch's point. What follows is for a launch that has none.
  void go_to_point();
  Value turn_word(Reg index);
  void write_frame(const Instruction& step);
  void read_frame(const Instruction& step);
  void pause(const Instruction& step);
  void later(const Instruction& step);
  void enter_if_later(const Instruction& choice, Block first_side);

  // operations.cpp
  Value compute(const Instruction& step);
  Value convert(const Instruction& step);
  Value small_to_f64(Value integers);
  Value small_to_i64(Value doubles);
  Value everyone(Reg condition);

  // calls.cpp
  Value maths(const Instruction& step);
  Value call_maths(Value code, LLVMTypeRef type, std::vector<Value> args);
  /// Null if it gives nothing.
  Value call(const Instruction& step);
  Value call_for_each_lane(const Instruction& step);
  Value invoke(const Instruction& step, std::vector<Value> args);
  Value spill(Value value);

  // gpu_forms.cpp
  Value call_by_name(const std::string& name, LLVMTypeRef result, std::vector<Value> args);
  void name_total(const Instruction& once);
  /// On the CPU it is the value itself.
  Value with_plain_nan(Value value);

  // memory.cpp
  [[nodiscard]] LLVMTypeRef stored_type(world::Storage storage) const;
  [[nodiscard]] LLVMTypeRef stored_type(const Instruction& step) const;
  [[nodiscard]] std::string memory_of(const Instruction& step) const;
  Value tagged(Value access, const std::string& memory);
  Value address_in_cell(Value cell);
  Value base_of(const Instruction& step);
  Value load_from(const Instruction& step, Value base, Reg index);
  Value gather(const Instruction& step, Value base, Reg index);
  Value gather_by_lanes(const Instruction& step, Value base, Reg index);
  Value gather_nearby(const Instruction& step, Value base, Reg index);
  Value permute(const Instruction& step, const std::array<Value, 2>& halves, Value places);
  Value load(const Instruction& step);
  void put(const Instruction& step);
  void prefetch(const Instruction& step);
  void store(const Instruction& step);
  void store_consecutive(const Instruction& step, Value value, Value address);

  LLVMModuleRef module_;
  LLVMContextRef context_;
  LLVMBuilderRef b_;
  LLVMBuilderRef entry_;  ///< Stays in the entry block, for variables.
  const ir::Kernel& kernel_;
  const ir::Spreads& spreads_;
  const platform::InstructionSet& set_;
  const unsigned lanes_;
  const bool dense_;
  const bool on_gpu_;
  LLVMTypeRef f64_;
  LLVMTypeRef i64_;
  LLVMTypeRef i32_;
  LLVMTypeRef bool_;
  LLVMTypeRef pointer_;

  Value function_ = nullptr;
  Value launch_ = nullptr;
  // The members of the launch that are read once, at the start.
  Value worker_ = nullptr;
  Value inputs_ = nullptr;
  Value rows_ = nullptr;
  Value stop_ = nullptr;
  /// By symbol. Where buffers stay, a buffer's is its address rather than the place of that.
  std::vector<Value> symbols_;

  Value position_ = nullptr;  ///< Of the first lane.
  Value row_ = nullptr;
  Value id_ = nullptr;
  Variable mask_{};
  std::vector<Value> values_;        ///< By register.
  std::map<Reg, Variable> escaped_;  ///< Those whose definitions do not dominate their uses go through the stack.
  std::map<ir::Label, OpenBlock> blocks_;
  std::map<int, Block> points_;         ///< Where each is entered.
  const Instruction* later_ = nullptr;  ///< Until the `if` that follows it.
  std::vector<Block> when_empty_;       ///< Where to go once no lane is running.
  size_t memo_used_ = 0;
};

}  // namespace skein::codegen
