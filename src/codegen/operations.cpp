#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

#include "codegen/emitter.h"

namespace skein::codegen {
namespace {

using ir::Instruction;
using ir::Memory;
using ir::Op;

LLVMAttributeRef attribute(LLVMContextRef context, std::string_view name, uint64_t value = 0) {
  return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name.data(), name.size()), value);
}

}  // namespace

LLVMTypeRef Emitter::scalar_type(Reg reg) const { return std::array{f64_, i64_, bool_}[size_t(kernel_.types[reg])]; }

LLVMTypeRef Emitter::stored_type(Memory memory) const {
  return std::array{f64_, LLVMFloatTypeInContext(context_), i32_, LLVMInt8TypeInContext(context_),
                    i64_}[size_t(memory)];
}

LLVMValueRef Emitter::count_up(LLVMTypeRef element, int from, int count) const {
  std::vector<Value> numbers(count);
  for (Value& number : numbers) number = LLVMConstInt(element, from++, 0);
  return LLVMConstVector(numbers.data(), count);
}

LLVMValueRef Emitter::get(Reg reg) {
  const auto escaped = escaped_.find(reg);
  return escaped == escaped_.end() ? values_[reg] : read(escaped->second);
}

LLVMValueRef Emitter::get(Reg reg, bool wide) {
  if (!wide || is_vector(reg)) return get(reg);
  return is_consecutive(reg) ? LLVMBuildAdd(b_, splat(get(reg)), count_up(i64_, 0, int(lanes_)), "") : splat(get(reg));
}

void Emitter::define(Reg reg, Value value) {
  values_[reg] = value;
  if (const auto escaped = escaped_.find(reg); escaped != escaped_.end()) write(escaped->second, value);
}

LLVMValueRef Emitter::splat(Value scalar) {
  const Value blank = LLVMGetPoison(widened(LLVMTypeOf(scalar)));
  return LLVMBuildShuffleVector(b_, LLVMBuildInsertElement(b_, blank, scalar, integer(0), ""), blank,
                                LLVMConstNull(widened(i32_)), "");
}

LLVMValueRef Emitter::mask_bits(Value mask) {
  if (lanes_ == 1) return LLVMConstInt(i32_, 1, 0);
  return LLVMBuildZExt(b_, LLVMBuildBitCast(b_, mask, LLVMIntTypeInContext(context_, lanes_), ""), i32_, "");
}

LLVMValueRef Emitter::any(Value mask) { return LLVMBuildIsNotNull(b_, mask_bits(mask), ""); }

LLVMValueRef Emitter::intrinsic(const char* name, std::vector<LLVMTypeRef> types, std::vector<Value> args) {
  const Value function =
      LLVMGetIntrinsicDeclaration(module_, LLVMLookupIntrinsicID(name, std::strlen(name)), types.data(), types.size());
  return LLVMBuildCall2(b_, LLVMGlobalGetValueType(function), function, args.data(), args.size(), "");
}

LLVMValueRef Emitter::word(Value base, size_t index) {
  Value at = integer(int64_t(index));
  return LLVMBuildGEP2(b_, i64_, base, &at, 1, "");
}

LLVMValueRef Emitter::launch(size_t offset, LLVMTypeRef type) {
  return LLVMBuildLoad2(b_, type, word(LLVMGetParam(function_, 0), offset / 8), "");
}

LLVMValueRef Emitter::maths(const Instruction& step) {
  const bool wide = is_vector(step.results[0]);
  const unsigned width = wide ? std::min<unsigned>(lanes_, native_lanes()) : 1;
  LLVMTypeRef piece = wide ? LLVMVectorType(f64_, width) : f64_;
  const Value list = LLVMBuildIntToPtr(b_, get(step.args[0]), pointer_, "");
  const Value code = tagged(LLVMBuildLoad2(b_, pointer_, word(list, std::countr_zero(width)), ""), ir::kConstantMemory);
  std::array parameters{piece, piece};
  Value result = LLVMConstNull(type(step.results[0]));
  for (unsigned from = 0; from < (wide ? lanes_ : 1); from += width) {
    std::vector<Value> args;
    for (size_t i = 1; i < step.args.size(); ++i) {
      const Value whole = get(step.args[i], wide);
      args.push_back(wide ? intrinsic("llvm.vector.extract", {piece, widened(f64_)}, {whole, integer(from)}) : whole);
    }
    const Value part = LLVMBuildCall2(b_, LLVMFunctionType(piece, parameters.data(), args.size(), 0), code, args.data(),
                                      args.size(), "");
    for (const char* name : {"memory", "nounwind", "willreturn"})
      LLVMAddCallSiteAttribute(part, LLVMAttributeFunctionIndex, attribute(context_, name));
    result = wide ? intrinsic("llvm.vector.insert", {widened(f64_), piece}, {result, part, integer(from)}) : part;
  }
  return result;
}

// Before AVX-512 there is no instruction for this. A small integer is the low bits of its sum with 1.5 × 2^52.
LLVMValueRef Emitter::convert(const Instruction& step) {
  const Reg result = step.results[0];
  const Value given = get(step.args[0], is_vector(result));
  if (!is_vector(result) || lanes_ == kMaskRegisterLanes) {
    // Out of range it is poison, and lanes that are not running hold anything.
    return step.op == Op::to_f64 ? LLVMBuildSIToFP(b_, given, type(result), "")
                                 : LLVMBuildFreeze(b_, LLVMBuildFPToSI(b_, given, type(result), ""), "");
  }
  const auto all = [&](double number) { return splat(LLVMConstReal(f64_, number)); };
  const Value shift = all(0x1.8p52), shift_bits = LLVMBuildBitCast(b_, shift, widened(i64_), "");
  const auto small = [&](Value value) {
    if (step.op == Op::to_i64)
      return LLVMBuildSub(b_, LLVMBuildBitCast(b_, LLVMBuildFAdd(b_, value, shift, ""), widened(i64_), ""), shift_bits,
                          "");
    return LLVMBuildFSub(b_, LLVMBuildBitCast(b_, LLVMBuildAdd(b_, value, shift_bits, ""), widened(f64_), ""), shift,
                         "");
  };
  if (step.detail == 0) return small(given);
  const Value half = splat(integer(32));
  if (step.op == Op::to_f64) {
    const Value high = LLVMBuildFMul(b_, small(LLVMBuildAShr(b_, given, half, "")), all(0x1p32), "");
    return LLVMBuildFAdd(b_, high, small(LLVMBuildAnd(b_, given, splat(integer(UINT32_MAX)), "")), "");
  }
  const Value high = intrinsic("llvm.floor", {widened(f64_)}, {LLVMBuildFMul(b_, given, all(0x1p-32), "")});
  const Value low = LLVMBuildFSub(b_, given, LLVMBuildFMul(b_, high, all(0x1p32), ""), "");
  return LLVMBuildAdd(b_, LLVMBuildShl(b_, small(high), half, ""), small(low), "");
}

LLVMValueRef Emitter::spill(Value value) {
  const Value room = LLVMBuildAlloca(entry_, LLVMTypeOf(value), "");
  LLVMBuildStore(b_, value, room);
  return room;
}

LLVMValueRef Emitter::call(const Instruction& step) {
  const bool collective = step.signature.starts_with('*');
  const char returns = step.signature[step.signature.find(':') - 1];
  const auto invoke = [&](std::vector<Value> args) {
    std::vector<LLVMTypeRef> types;
    args.insert(args.begin(), worker_);
    for (Value& arg : args) {
      if (LLVMTypeOf(arg) == i64_) arg = LLVMBuildTrunc(b_, arg, i32_, "");
      types.push_back(LLVMTypeOf(arg));
    }
    LLVMTypeRef result = returns == 'v'   ? LLVMVoidTypeInContext(context_)
                         : returns == 'd' ? f64_
                         : returns == 'i' ? i32_
                                          : i64_;
    const Value made =
        LLVMBuildCall2(b_, LLVMFunctionType(result, types.data(), types.size(), 0),
                       LLVMBuildIntToPtr(b_, get(step.args[0]), pointer_, ""), args.data(), args.size(), "");
    return returns == 'i' ? LLVMBuildSExt(b_, made, i64_, "") : made;
  };
  const std::span<const Reg> given = std::span(step.args).subspan(1);
  std::vector<Value> args;
  if (collective || lanes_ == 1 || (!step.results.empty() && !is_vector(step.results[0]))) {
    for (const Reg reg : given)
      args.push_back(collective && scalar_type(reg) == f64_ ? spill(get(reg, lanes_ > 1)) : get(reg));
    if (collective) args.push_back(mask_bits(read(mask_)));
    return invoke(args);
  }

  for (const Reg reg : given) args.push_back(is_shared(reg) ? get(reg) : spill(get(reg, true)));
  const Value results = step.results.empty() ? nullptr : spill(LLVMConstNull(type(step.results[0])));
  const Variable waiting = variable(i32_);
  write(waiting, mask_bits(read(mask_)));
  const Label head = label(), end = label();
  LLVMBuildBr(b_, head);
  at(head);
  const Value bits = read(waiting),
              rest = LLVMBuildAnd(b_, bits, LLVMBuildSub(b_, bits, LLVMConstInt(i32_, 1, 0), ""), "");
  Value lane = intrinsic("llvm.cttz", {i32_}, {bits, LLVMConstNull(bool_)});
  for (size_t i = 0; i < given.size(); ++i)
    if (!is_shared(given[i]))
      args[i] = LLVMBuildLoad2(b_, scalar_type(given[i]), LLVMBuildGEP2(b_, i64_, args[i], &lane, 1, ""), "");
  const Value result = invoke(args);
  if (results != nullptr) LLVMBuildStore(b_, result, LLVMBuildGEP2(b_, i64_, results, &lane, 1, ""));
  write(waiting, rest);
  branch(LLVMBuildIsNotNull(b_, rest, ""), head, end);
  at(end);
  return results == nullptr ? nullptr : read({results, type(step.results[0])});
}

LLVMValueRef Emitter::compute(const Instruction& step) {
  if (step.op == Op::call) return call(step);
  const Reg result = step.results[0];
  LLVMTypeRef as = type(result);
  const auto arg = [&](size_t i) { return get(step.args[i], is_vector(result)); };
  const bool real = !step.args.empty() && scalar_type(step.args[0]) == f64_;
  const auto binary = [&](LLVMOpcode whole, LLVMOpcode fractional = LLVMFAdd) {
    return LLVMBuildBinOp(b_, real ? fractional : whole, arg(0), arg(1), "");
  };
  const auto compare = [&](LLVMIntPredicate whole, LLVMRealPredicate fractional) {
    return real ? LLVMBuildFCmp(b_, fractional, arg(0), arg(1), "") : LLVMBuildICmp(b_, whole, arg(0), arg(1), "");
  };
  switch (step.op) {
    case Op::constant:
      return as == f64_ ? LLVMConstBitCast(integer(step.detail), f64_) : LLVMConstInt(as, step.detail, 0);
    case Op::input: return LLVMBuildLoad2(b_, as, word(inputs_, step.detail), "");
    case Op::row: return row_;
    case Op::key: return launch(offsetof(Launch, key), i64_);
    case Op::lane: return lanes_ == 1 ? integer(0) : count_up(i64_, 0, int(lanes_));
    case Op::copy: return arg(0);
    case Op::add: return binary(LLVMAdd, LLVMFAdd);
    case Op::subtract: return binary(LLVMSub, LLVMFSub);
    case Op::multiply: return binary(LLVMMul, LLVMFMul);
    case Op::divide: return binary(LLVMSDiv, LLVMFDiv);
    case Op::negate: return LLVMBuildFNeg(b_, arg(0), "");
    case Op::abs: return intrinsic("llvm.fabs", {as}, {arg(0)});
    case Op::sqrt: return intrinsic("llvm.sqrt", {as}, {arg(0)});
    case Op::floor: return intrinsic("llvm.floor", {as}, {arg(0)});
    case Op::ceil: return intrinsic("llvm.ceil", {as}, {arg(0)});
    case Op::round_to_f32:
      return LLVMBuildFPExt(b_, LLVMBuildFPTrunc(b_, arg(0), widened(stored_type(Memory::f32), is_vector(result)), ""),
                            as, "");
    case Op::less: return compare(LLVMIntSLT, LLVMRealOLT);
    case Op::at_most: return compare(LLVMIntSLE, LLVMRealOLE);
    case Op::equal: return compare(LLVMIntEQ, LLVMRealOEQ);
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
    case Op::everyone:
      if (!is_vector(step.args[0])) return arg(0);
      return LLVMBuildNot(b_, any(LLVMBuildAnd(b_, read(mask_), LLVMBuildNot(b_, get(step.args[0]), ""), "")), "");
    case Op::maths: return maths(step);
    case Op::load: return load(step);
    default: return LLVMConstNull(as);
  }
}

}  // namespace skein::codegen
