#include "codegen/emitter.h"

#include <cstddef>
#include <cstring>

#include "platform/assert.h"

namespace skein::codegen {

using kernels::Launch;

Emitter::Emitter(LLVMModuleRef module, const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
                 const platform::InstructionSet& set)
    : module_(module),
      context_(LLVMGetModuleContext(module)),
      b_(LLVMCreateBuilderInContext(context_)),
      entry_(LLVMCreateBuilderInContext(context_)),
      kernel_(kernel),
      spreads_(spreads),
      set_(set),
      lanes_(target.lanes),
      dense_(target.dense),
      on_gpu_(target.on_gpu),
      f64_(LLVMDoubleTypeInContext(context_)),
      i64_(LLVMInt64TypeInContext(context_)),
      i32_(LLVMInt32TypeInContext(context_)),
      bool_(LLVMInt1TypeInContext(context_)),
      pointer_(LLVMPointerTypeInContext(context_, 0)),
      values_(kernel.types.size()) {
  SKEIN_ASSERT(target.lanes >= 1 && target.lanes <= ir::kMaxLanes);
  SKEIN_ASSERT(!on_gpu_ || (lanes_ == 1 && dense_));
}

Emitter::~Emitter() {
  LLVMDisposeBuilder(b_);
  LLVMDisposeBuilder(entry_);
}

void Emitter::read_launch() {
  worker_ = read(launch_member(offsetof(Launch, worker), pointer_));
  inputs_ = read(launch_member(offsetof(Launch, inputs), pointer_));
  rows_ = read(launch_member(offsetof(Launch, rows), pointer_));
  stop_ = read(launch_member(offsetof(Launch, stop), pointer_));
  const Value bound = read(launch_member(offsetof(Launch, symbols), pointer_));
  for (size_t i = 0; i < kernel_.symbols.size(); ++i) {
    const Value address = read({word(bound, i), pointer_});
    const bool is_buffer = std::holds_alternative<runtime::BufferName>(kernel_.symbols[i]);
    symbols_.push_back(is_buffer && kernel_.buffers_stay && !on_gpu_ ? address_in_cell(address) : address);
  }
  if (on_gpu_) inputs_ = word(bound, kernel_.symbols.size());
}

// Sets the mask and the row for the agents from `position_` on. Lanes past the end do not run.
void Emitter::begin_lanes(Value end) {
  if (lanes_ > 1) {
    const Value agents_left = splat(LLVMBuildSub(b_, end, position_, ""));
    write(mask_, LLVMBuildICmp(b_, LLVMIntSLT, count_up(i64_, lanes_), agents_left, ""));
  }
  if (dense_) {
    row_ = position_;
    return;
  }
  const Value listed = at(i32_, rows_, position_);
  Value rows = nullptr;
  if (lanes_ == 1) {
    rows = read({listed, i32_});
  } else {
    const Value alignment = int32(alignof(int32_t));
    const Value for_idle_lanes = LLVMConstNull(widened(i32_));
    rows =
        llvm_intrinsic("llvm.masked.load", {widened(i32_), pointer_}, {listed, alignment, read(mask_), for_idle_lanes});
  }
  row_ = LLVMBuildSExt(b_, rows, widened(i64_, lanes_ > 1), "");
}

// The function runs the prologue, and then the body for each block of lanes.
LLVMValueRef Emitter::emit(const std::string& name) {
  std::array parameters{pointer_, i64_, i64_};
  function_ = LLVMAddFunction(module_, name.c_str(), LLVMFunctionType(i64_, parameters.data(), parameters.size(), 0));
  launch_ = LLVMGetParam(function_, 0);
  const Value begin = LLVMGetParam(function_, 1);
  const Value end = LLVMGetParam(function_, 2);
  const Block entry = new_block();
  const Block start = new_block();
  const Block head = new_block();
  const Block body = new_block();
  const Block next = new_block();
  const Block done = new_block();
  LLVMPositionBuilderAtEnd(entry_, entry);
  LLVMPositionBuilderBefore(entry_, LLVMBuildBr(entry_, start));

  continue_in(start);
  mask_ = variable(widened(bool_, lanes_ > 1));
  for (const Reg reg : spreads_.escaping) escaped_.emplace(reg, variable(type(reg)));
  find_points();
  read_launch();
  const Variable position = variable(i64_);
  write(position, begin);
  region(kernel_.prologue, [&] { jump(head); });

  continue_in(head);
  position_ = read(position);
  branch(LLVMBuildICmp(b_, LLVMIntSLT, position_, end, ""), body, done);

  continue_in(body);
  begin_lanes(end);
  when_empty_.push_back(next);
  id_ = read(launch_member(offsetof(Launch, id), f64_));
  go_to_point();
  region(kernel_.body, [&] { jump(next); });

  continue_in(next);
  write(position, LLVMBuildAdd(b_, position_, integer(lanes_), ""));
  jump(points_.empty() ? head : done);  // What has points is run for one mind at a time.

  continue_in(done);
  LLVMBuildRet(b_, end);
  SKEIN_ASSERT(on_gpu_ || memo_used_ == spreads_.memo_words);
  return function_;
}

LLVMTypeRef Emitter::scalar_type(Reg reg) const {
  switch (kernel_.types[reg]) {
    case ir::Type::f64: return f64_;
    case ir::Type::i64: return i64_;
    case ir::Type::boolean: return bool_;
  }
  return nullptr;
}

LLVMValueRef Emitter::count_up(LLVMTypeRef element, unsigned count) {
  std::vector<Value> numbers;
  for (unsigned number = 0; number < count; ++number) numbers.push_back(LLVMConstInt(element, number, 0));
  return LLVMConstVector(numbers.data(), count);
}

LLVMValueRef Emitter::get(Reg reg) {
  const auto escaped = escaped_.find(reg);
  if (escaped != escaped_.end()) return read(escaped->second);
  SKEIN_ASSERT(values_[reg] != nullptr);
  return values_[reg];
}

LLVMValueRef Emitter::get(Reg reg, bool wide) {
  if (!wide || is_vector(reg)) return get(reg);
  const Value in_every_lane = splat(get(reg));
  return is_consecutive(reg) ? LLVMBuildAdd(b_, in_every_lane, count_up(i64_, lanes_), "") : in_every_lane;
}

void Emitter::define(Reg reg, Value value) {
  SKEIN_ASSERT(LLVMTypeOf(value) == type(reg));
  values_[reg] = value;
  const auto escaped = escaped_.find(reg);
  if (escaped != escaped_.end()) write(escaped->second, value);
}

LLVMValueRef Emitter::splat(Value scalar) {
  const Value blank = LLVMGetPoison(widened(LLVMTypeOf(scalar)));
  const Value in_first = LLVMBuildInsertElement(b_, blank, scalar, integer(0), "");
  return LLVMBuildShuffleVector(b_, in_first, blank, LLVMConstNull(widened(i32_)), "");
}

LLVMValueRef Emitter::mask_bits(Value mask) {
  if (lanes_ == 1) return int32(1);
  const Value bits = LLVMBuildBitCast(b_, mask, LLVMIntTypeInContext(context_, lanes_), "");
  return LLVMBuildZExt(b_, bits, i32_, "");
}

LLVMValueRef Emitter::any(Value mask) { return LLVMBuildIsNotNull(b_, mask_bits(mask), ""); }

LLVMValueRef Emitter::lowest_bit(Value bits) {
  const Value zero_is_poison = LLVMConstNull(bool_);
  return llvm_intrinsic("llvm.cttz", {i32_}, {bits, zero_is_poison});
}

LLVMValueRef Emitter::in_first_lane(Reg reg) {
  if (!is_vector(reg)) return get(reg);
  return LLVMBuildExtractElement(b_, get(reg), first_lane(), "");
}

LLVMValueRef Emitter::llvm_intrinsic(const char* name, std::vector<LLVMTypeRef> types, std::vector<Value> args) {
  const unsigned id = LLVMLookupIntrinsicID(name, std::strlen(name));
  SKEIN_ASSERT(id != 0);
  const Value function = LLVMGetIntrinsicDeclaration(module_, id, types.data(), types.size());
  return LLVMBuildCall2(b_, LLVMGlobalGetValueType(function), function, args.data(), args.size(), "");
}

Emitter::Variable Emitter::launch_member(size_t offset, LLVMTypeRef type) {
  return {at(LLVMInt8TypeInContext(context_), launch_, integer(int64_t(offset))), type};
}

// Zero, because a load that is run for no lanes may take its index from one that was never set.
Emitter::Variable Emitter::variable(LLVMTypeRef type) {
  const Value address = LLVMBuildAlloca(entry_, type, "");
  LLVMBuildStore(entry_, LLVMConstNull(type), address);
  return {address, type};
}

void Emitter::branch(Value condition, Block yes, Block no, bool rare) {
  if (rare) condition = llvm_intrinsic("llvm.expect", {bool_}, {condition, LLVMConstNull(bool_)});
  LLVMBuildCondBr(b_, condition, yes, no);
}

}  // namespace skein::codegen
