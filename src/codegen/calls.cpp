// Calls of maths functions and of intrinsics. On the CPU both go by address, so LLVM cannot fold them in a way of its
// own.
#include <algorithm>
#include <bit>

#include "codegen/emitter.h"
#include "codegen/gpu_code.h"

namespace skein::codegen {

using runtime::CType;

LLVMValueRef Emitter::call_maths(Value code, LLVMTypeRef type, std::vector<Value> args) {
  std::vector<LLVMTypeRef> parameters(args.size(), type);
  LLVMTypeRef signature = LLVMFunctionType(type, parameters.data(), parameters.size(), 0);
  const Value result = LLVMBuildCall2(b_, signature, code, args.data(), args.size(), "");
  // With the value 0, "memory" says that it touches none.
  for (const std::string_view name : {"memory", "nounwind", "willreturn"}) {
    const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
    LLVMAddCallSiteAttribute(result, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context_, kind, 0));
  }
  return result;
}

// A vector that is wider than the processor's goes in pieces.
LLVMValueRef Emitter::maths(const Instruction& step) {
  const bool wide = is_vector(step.results[0]);
  std::vector<Value> args;
  for (const Reg arg : step.args) args.push_back(get(arg, wide));
  if (on_gpu_) return call_by_name(gpu_name_of(kernel_.symbols[step.symbol]), f64_, args);

  const unsigned width = wide ? std::min<unsigned>(lanes_, set_.lanes) : 1;
  const Value listed = word(symbols_[step.symbol], std::countr_zero(width));
  const Value code = tagged(read({listed, pointer_}), memory_of(step));
  if (!wide) return call_maths(code, f64_, args);

  LLVMTypeRef piece = LLVMVectorType(f64_, width);
  Value result = LLVMConstNull(widened(f64_));
  for (unsigned from = 0; from < lanes_; from += width) {
    std::vector<Value> pieces;
    for (const Value whole : args)
      pieces.push_back(llvm_intrinsic("llvm.vector.extract", {piece, widened(f64_)}, {whole, integer(from)}));
    const Value part = call_maths(code, piece, pieces);
    result = llvm_intrinsic("llvm.vector.insert", {widened(f64_), piece}, {result, part, integer(from)});
  }
  return result;
}

// Puts a value on the stack, and gives its address.
LLVMValueRef Emitter::spill(Value value) {
  const Value room = LLVMBuildAlloca(entry_, LLVMTypeOf(value), "");
  LLVMBuildStore(b_, value, room);
  return room;
}

// One call of the intrinsic, with scalars. A list comes back as an i64.
LLVMValueRef Emitter::invoke(const Instruction& step, std::vector<Value> args) {
  args.insert(args.begin(), worker_);
  std::vector<LLVMTypeRef> parameters;
  for (Value& arg : args) {
    if (LLVMTypeOf(arg) == i64_) arg = LLVMBuildTrunc(b_, arg, i32_, "");
    parameters.push_back(LLVMTypeOf(arg));
  }
  const CType gives = kernel_.callee(step).result;
  LLVMTypeRef result_type = i64_;
  if (gives == CType::nothing) result_type = LLVMVoidTypeInContext(context_);
  if (gives == CType::number) result_type = f64_;
  if (gives == CType::int32) result_type = i32_;

  if (on_gpu_ && gives == CType::doubles)
    return LLVMBuildPtrToInt(b_, call_by_name(gpu_name_of(kernel_.symbols[step.symbol]), pointer_, args), i64_, "");
  LLVMTypeRef signature = LLVMFunctionType(result_type, parameters.data(), parameters.size(), 0);
  const Value result = on_gpu_ ? call_by_name(gpu_name_of(kernel_.symbols[step.symbol]), result_type, args)
                               : LLVMBuildCall2(b_, signature, symbols_[step.symbol], args.data(), args.size(), "");
  return gives == CType::int32 ? LLVMBuildSExt(b_, result, i64_, "") : result;
}

// Loops over the bits of the mask, from the lowest. Vectors go through the stack, where a lane is an element.
LLVMValueRef Emitter::call_for_each_lane(const Instruction& step) {
  std::vector<Value> args;
  for (const Reg arg : step.args) args.push_back(is_shared(arg) ? get(arg) : spill(get(arg, true)));
  const bool has_result = !step.results.empty();
  const Value results = has_result ? spill(LLVMConstNull(type(step.results[0]))) : nullptr;
  const Variable waiting = variable(i32_);
  write(waiting, mask_bits(read(mask_)));
  const Block head = new_block();
  const Block end = new_block();
  jump(head);

  continue_in(head);
  const Value bits = read(waiting);
  const Value rest = LLVMBuildAnd(b_, bits, LLVMBuildSub(b_, bits, int32(1), ""), "");
  const Value lane = lowest_bit(bits);
  for (size_t i = 0; i < args.size(); ++i) {
    const Reg arg = step.args[i];
    if (!is_shared(arg)) args[i] = read({at(i64_, args[i], lane), scalar_type(arg)});
  }
  const Value result = invoke(step, args);
  if (has_result) LLVMBuildStore(b_, result, at(i64_, results, lane));
  write(waiting, rest);
  branch(LLVMBuildIsNotNull(b_, rest, ""), head, end);

  continue_in(end);
  return has_result ? read({results, type(step.results[0])}) : nullptr;
}

LLVMValueRef Emitter::call(const Instruction& step) {
  std::vector<Value> args;
  if (kernel_.callee(step).takes_all_lanes()) {
    for (const Reg arg : step.args) args.push_back(scalar_type(arg) == f64_ ? spill(get(arg, lanes_ > 1)) : get(arg));
    args.push_back(mask_bits(read(mask_)));
    return invoke(step, args);
  }
  const bool lanes_share_result = !step.results.empty() && !is_vector(step.results[0]);
  if (lanes_ > 1 && !lanes_share_result) return call_for_each_lane(step);
  for (const Reg arg : step.args) args.push_back(get(arg));
  return invoke(step, args);
}

}  // namespace skein::codegen
