#pragma once

#include <llvm-c/Core.h>

#include <map>
#include <string>
#include <vector>

#include "codegen/jit.h"
#include "codegen/spread.h"

namespace skein::codegen {

/// Writes a kernel as one LLVM function, an agent a lane. Arithmetic keeps its order.
/// Control that differs between lanes becomes masks; the mask is never empty where that could do harm.
/// Its parts: control.cpp (regions and masks), operations.cpp (single instructions) and memory.cpp (loads and stores).
class Emitter {
 public:
  Emitter(LLVMModuleRef module, const ir::Kernel& kernel, const Spreads& spreads, Target target);
  Emitter(const Emitter&) = delete;
  ~Emitter() { LLVMDisposeBuilder(b_), LLVMDisposeBuilder(entry_); }

  LLVMValueRef emit(const std::string& name);

 private:
  using Value = LLVMValueRef;
  using Label = LLVMBasicBlockRef;
  using Reg = ir::Reg;

  static constexpr unsigned kMaskRegisterLanes = 8;  ///< Narrower vectors have no cheap masked stores or gathers.

  struct Variable {
    Value address;
    LLVMTypeRef type;
  };
  struct OpenBlock {
    const ir::Instruction* step;
    Label end;
    std::vector<Variable> results;
    Variable left;  ///< The lanes that have exited, if it is divergent.
  };

  // control.cpp
  void region(const ir::Region& code, const std::function<void()>& on_yield);
  void uniform_if(const ir::Instruction& step);
  void masked_if(const ir::Instruction& step);
  void block(const ir::Instruction& step);
  void once(const ir::Instruction& step);
  void loop(const ir::Instruction& step);
  void exit(const ir::Region& from);
  void fail(int site, const std::vector<Reg>& values);
  [[nodiscard]] int cost(const ir::Region& code) const;
  std::vector<Variable> variables(const std::vector<Reg>& regs);
  void assign(const std::vector<Variable>& to, const std::vector<Reg>& like, const std::vector<Reg>& from);
  void adopt(const std::vector<Reg>& regs, const std::vector<Variable>& from);
  /// Of those that are running.
  Value first_lane();
  Value in_first_lane(Reg reg);
  void go_on_if_any();
  void branch(Value condition, Label yes, Label no, bool rare = false);
  Label label() { return LLVMAppendBasicBlockInContext(context_, function_, ""); }
  void at(Label label) { LLVMPositionBuilderAtEnd(b_, label); }
  Variable variable(LLVMTypeRef type);
  Value read(const Variable& variable) { return LLVMBuildLoad2(b_, variable.type, variable.address, ""); }
  void write(const Variable& variable, Value value) { LLVMBuildStore(b_, value, variable.address); }

  // operations.cpp
  [[nodiscard]] bool is_vector(Reg reg) const { return lanes_ > 1 && spreads_.of[reg] == Spread::varying; }
  [[nodiscard]] bool is_consecutive(Reg reg) const { return lanes_ > 1 && spreads_.of[reg] == Spread::consecutive; }
  [[nodiscard]] bool is_shared(Reg reg) const { return !is_vector(reg) && !is_consecutive(reg); }
  [[nodiscard]] bool is_divergent(int label) const { return lanes_ > 1 && spreads_.divergent.contains(label); }
  [[nodiscard]] LLVMTypeRef scalar_type(Reg reg) const;
  [[nodiscard]] LLVMTypeRef type(Reg reg) const { return widened(scalar_type(reg), is_vector(reg)); }
  [[nodiscard]] LLVMTypeRef widened(LLVMTypeRef scalar, bool wide = true) const {
    return wide ? LLVMVectorType(scalar, lanes_) : scalar;
  }
  [[nodiscard]] LLVMTypeRef stored_type(ir::Memory memory) const;
  [[nodiscard]] Value integer(int64_t value) const { return LLVMConstInt(i64_, uint64_t(value), 1); }
  [[nodiscard]] Value count_up(LLVMTypeRef element, int from, int count) const;
  Value get(Reg reg);
  Value get(Reg reg, bool wide);
  void define(Reg reg, Value value);
  Value splat(Value scalar);
  Value mask_bits(Value mask);
  Value any(Value mask);
  Value intrinsic(const char* name, std::vector<LLVMTypeRef> types, std::vector<Value> args);
  Value word(Value base, size_t index);
  Value launch(size_t offset, LLVMTypeRef type);
  Value compute(const ir::Instruction& step);
  Value convert(const ir::Instruction& step);
  Value maths(const ir::Instruction& step);
  Value call(const ir::Instruction& step);
  Value spill(Value value);

  // memory.cpp
  Value tagged(Value access, int64_t tag);
  Value element(const ir::Instruction& step, bool wide);
  Value gather(const ir::Instruction& step);
  Value gather_by_lanes(const ir::Instruction& step);
  Value gather_nearby(const ir::Instruction& step);
  Value load(const ir::Instruction& step);
  void store(const ir::Instruction& step);

  LLVMModuleRef module_;
  LLVMContextRef context_;
  LLVMBuilderRef b_, entry_;
  const ir::Kernel& kernel_;
  const Spreads& spreads_;
  const unsigned lanes_;
  const bool dense_;
  LLVMTypeRef f64_, i64_, i32_, bool_, pointer_;
  Value function_ = nullptr, position_ = nullptr, row_ = nullptr;
  Value inputs_ = nullptr, worker_ = nullptr, stop_ = nullptr;
  Variable mask_{};
  std::vector<Value> values_;
  std::map<Reg, Variable> escaped_;
  std::map<int, OpenBlock> blocks_;
  std::vector<Label> when_empty_;  ///< Where to go once no lane is running.
  size_t memo_used_ = 0;
};

}  // namespace skein::codegen
