// Instructions that compute a value. None carries a fast-math flag, so LLVM neither fuses nor reorders them.
#include <cstddef>

#include "codegen/emitter.h"
#include "platform/assert.h"

namespace skein::codegen {
namespace {

using ir::Op;

// A whole number below 2^51 in size is the low bits of its sum with this.
constexpr double kShift = 0x1.8p52;

}  // namespace

LLVMValueRef Emitter::small_to_f64(Value integers) {
  const Value shift = splat(LLVMConstReal(f64_, kShift));
  const Value sum = LLVMBuildAdd(b_, integers, LLVMBuildBitCast(b_, shift, widened(i64_), ""), "");
  return LLVMBuildFSub(b_, LLVMBuildBitCast(b_, sum, widened(f64_), ""), shift, "");
}

LLVMValueRef Emitter::small_to_i64(Value doubles) {
  const Value shift = splat(LLVMConstReal(f64_, kShift));
  const Value sum = LLVMBuildBitCast(b_, LLVMBuildFAdd(b_, doubles, shift, ""), widened(i64_), "");
  return LLVMBuildSub(b_, sum, LLVMBuildBitCast(b_, shift, widened(i64_), ""), "");
}

// Narrow vectors have no instruction for this, so they go by kShift; and a large number goes in two halves.
LLVMValueRef Emitter::convert(const Instruction& step) {
  const Reg result = step.results[0];
  const Value given = get(step.args[0], is_vector(result));
  const bool to_double = step.op == Op::to_f64;
  if (!is_vector(result) || lanes_ == kMaskRegisterLanes) {
    if (to_double) return LLVMBuildSIToFP(b_, given, type(result), "");
    // Out of range it is poison, and lanes that are not running hold anything.
    return LLVMBuildFreeze(b_, LLVMBuildFPToSI(b_, given, type(result), ""), "");
  }
  if (!step.large) return to_double ? small_to_f64(given) : small_to_i64(given);

  const Value half_bits = splat(integer(32));
  const Value half_scale = splat(LLVMConstReal(f64_, 0x1p32));
  if (to_double) {
    const Value high = small_to_f64(LLVMBuildAShr(b_, given, half_bits, ""));
    const Value low = small_to_f64(LLVMBuildAnd(b_, given, splat(integer(UINT32_MAX)), ""));
    return LLVMBuildFAdd(b_, LLVMBuildFMul(b_, high, half_scale, ""), low, "");
  }
  const Value scaled_down = LLVMBuildFMul(b_, given, splat(LLVMConstReal(f64_, 0x1p-32)), "");
  const Value high = llvm_intrinsic("llvm.floor", {widened(f64_)}, {scaled_down});
  const Value low = LLVMBuildFSub(b_, given, LLVMBuildFMul(b_, high, half_scale, ""), "");
  return LLVMBuildAdd(b_, LLVMBuildShl(b_, small_to_i64(high), half_bits, ""), small_to_i64(low), "");
}

LLVMValueRef Emitter::everyone(Reg condition) {
  if (!is_vector(condition)) return get(condition);
  const Value dissenting = LLVMBuildAnd(b_, read(mask_), LLVMBuildNot(b_, get(condition), ""), "");
  return LLVMBuildNot(b_, any(dissenting), "");
}

LLVMValueRef Emitter::compute(const Instruction& step) {
  const Reg result = step.results[0];
  LLVMTypeRef as = type(result);
  const bool on_doubles = !step.args.empty() && scalar_type(step.args[0]) == f64_;
  const auto arg = [&](size_t i) { return get(step.args[i], is_vector(result)); };
  const auto binary = [&](LLVMOpcode opcode) { return LLVMBuildBinOp(b_, opcode, arg(0), arg(1), ""); };
  const auto unary = [&](const char* name) { return llvm_intrinsic(name, {as}, {arg(0)}); };
  const auto compare = [&](LLVMRealPredicate of_doubles, LLVMIntPredicate of_integers) {
    if (on_doubles) return LLVMBuildFCmp(b_, of_doubles, arg(0), arg(1), "");
    return LLVMBuildICmp(b_, of_integers, arg(0), arg(1), "");
  };

  switch (step.op) {
    case Op::constant: return as == f64_ ? LLVMConstBitCast(integer(step.bits), f64_) : LLVMConstInt(as, step.bits, 0);
    case Op::input: return read({word(inputs_, step.input), f64_});
    case Op::key: return read(launch_member(offsetof(kernels::Launch, key), i64_));
    case Op::lane: return lanes_ == 1 ? integer(0) : count_up(i64_, lanes_);
    case Op::row: return row_;
    case Op::id: return id_;
    case Op::recall: return read({turn_word(step.args[0]), f64_});
    case Op::copy: return arg(0);
    case Op::add: return binary(on_doubles ? LLVMFAdd : LLVMAdd);
    case Op::subtract: return binary(on_doubles ? LLVMFSub : LLVMSub);
    case Op::multiply: return binary(on_doubles ? LLVMFMul : LLVMMul);
    case Op::divide: return binary(LLVMFDiv);
    case Op::negate: return LLVMBuildFNeg(b_, arg(0), "");
    case Op::abs: return unary("llvm.fabs");
    case Op::sqrt: return unary("llvm.sqrt");
    case Op::floor: return unary("llvm.floor");
    case Op::ceil: return unary("llvm.ceil");
    case Op::round_to_f32: {
      LLVMTypeRef floats = widened(stored_type(world::Storage::f32), is_vector(result));
      return with_plain_nan(LLVMBuildFPExt(b_, LLVMBuildFPTrunc(b_, arg(0), floats, ""), as, ""));
    }
    case Op::less: return compare(LLVMRealOLT, LLVMIntSLT);
    case Op::at_most: return compare(LLVMRealOLE, LLVMIntSLE);
    case Op::equal: return compare(LLVMRealOEQ, LLVMIntEQ);
    case Op::and_: return binary(LLVMAnd);
    case Op::or_: return binary(LLVMOr);
    case Op::xor_: return binary(LLVMXor);
    case Op::shift_left: return binary(LLVMShl);
    case Op::shift_right: return binary(LLVMLShr);
    case Op::shift_right_signed: return binary(LLVMAShr);
    case Op::select: return LLVMBuildSelect(b_, get(step.args[0]), arg(1), arg(2), "");
    case Op::to_f64:
    case Op::to_i64: return convert(step);
    case Op::bits_of: return LLVMBuildBitCast(b_, arg(0), as, "");
    case Op::everyone: return everyone(step.args[0]);
    case Op::maths: return maths(step);
    case Op::load:
    case Op::item: return load(step);
    default: SKEIN_ASSERT(step.op == Op::undefined); return LLVMConstNull(as);
  }
}

}  // namespace skein::codegen
