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

constexpr unsigned kMaskRegisterLanes = 8;  // Narrower vectors have no cheap masked stores or gathers.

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

LLVMValueRef Emitter::tagged(Value access, int64_t tag) {
  const auto text = [&](const std::string& name) { return LLVMMDStringInContext2(context_, name.data(), name.size()); };
  const auto node = [&](std::vector<LLVMMetadataRef> parts) {
    return LLVMMDNodeInContext2(context_, parts.data(), parts.size());
  };
  LLVMMetadataRef zero = LLVMValueAsMetadata(integer(0)),
                  type = node({text(std::to_string(tag)), node({text("skein")}), zero});
  LLVMSetMetadata(access, LLVMGetMDKindIDInContext(context_, "tbaa", 4),
                  LLVMMetadataAsValue(context_, node({type, type, zero})));
  return access;
}

LLVMValueRef Emitter::element(const Instruction& step, bool wide) {
  const bool bases = is_vector(step.args[0]);
  Value index = get(step.args[1], wide);
  return LLVMBuildGEP2(b_, stored_type(step.memory),
                       LLVMBuildIntToPtr(b_, get(step.args[0]), widened(pointer_, bases), ""), &index, 1, "");
}

LLVMValueRef Emitter::gather(const Instruction& step) {
  LLVMTypeRef stored = widened(stored_type(step.memory));
  Value mask = read(mask_), addresses = element(step, true);
  if (lanes_ < kMaskRegisterLanes) {
    addresses = LLVMBuildSelect(b_, mask, addresses, splat(LLVMGetParam(function_, 0)), "");
    mask = LLVMConstAllOnes(mask_.type);
  }
  return tagged(intrinsic("llvm.masked.gather", {stored, widened(pointer_)},
                          {addresses, LLVMConstInt(i32_, 1, 0), mask, LLVMConstNull(stored)}),
                step.detail);
}

// Lanes that are neighbours mostly want neighbouring rows. Two vectors and a shuffle then cost a fifth of a gather.
LLVMValueRef Emitter::gather_nearby(const Instruction& step) {
  const bool doubles = step.memory == Memory::f64;
  const int count = doubles ? 8 : 16;
  LLVMTypeRef whole = doubles ? f64_ : i32_, half = LLVMVectorType(whole, count);
  const Value indexes = get(step.args[1], true), mask = read(mask_);
  Value first = LLVMBuildSub(b_, LLVMBuildExtractElement(b_, indexes, integer(0), ""), integer(count / 2), "");
  Value places = LLVMBuildSub(b_, indexes, splat(first), "");
  const Value inside =
      LLVMBuildAnd(b_, mask, LLVMBuildICmp(b_, LLVMIntULT, places, splat(integer(2L * count)), ""), "");
  const Value fits =
      LLVMBuildAnd(b_, LLVMBuildICmp(b_, LLVMIntEQ, mask_bits(inside), mask_bits(mask), ""), any(mask), "");
  const Variable result = variable(widened(stored_type(step.memory)));
  const Label near = label(), far = label(), end = label();
  branch(fits, near, far);
  at(near);
  const Value window = LLVMBuildGEP2(b_, whole, LLVMBuildIntToPtr(b_, get(step.args[0]), pointer_, ""), &first, 1, "");
  std::array<Value, 2> halves{};
  for (const size_t i : {0, 1})
    LLVMSetAlignment(halves[i] = tagged(LLVMBuildLoad2(b_, half, word(window, 8 * i), ""), step.detail), 1);
  if (doubles) {
    write(result, intrinsic("llvm.x86.avx512.vpermi2var.pd.512", {}, {halves[0], places, halves[1]}));
  } else {
    places = LLVMBuildTrunc(b_, places, widened(i32_), "");
    places = LLVMBuildShuffleVector(b_, places, places, count_up(i32_, 0, count), "");
    const Value picked = intrinsic("llvm.x86.avx512.vpermi2var.d.512", {}, {halves[0], places, halves[1]});
    write(result, LLVMBuildBitCast(b_, LLVMBuildShuffleVector(b_, picked, picked, count_up(i32_, 0, int(lanes_)), ""),
                                   result.type, ""));
  }
  LLVMBuildBr(b_, end);
  at(far);
  write(result, gather(step));
  LLVMBuildBr(b_, end);
  at(end);
  return read(result);
}

LLVMValueRef Emitter::load(const Instruction& step) {
  const Reg result = step.results[0];
  // Columns have room at both ends, so vectors may be read around any element that some lane wants.
  const bool column = step.detail >= 0 && !is_vector(step.args[0]);
  Value value = nullptr;
  if (!is_vector(result) || (column && is_consecutive(step.args[1]))) {
    value = tagged(LLVMBuildLoad2(b_, widened(stored_type(step.memory), is_vector(result)), element(step, false), ""),
                   step.detail);
    if (is_vector(result)) LLVMSetAlignment(value, 1);
  } else if (column && step.memory <= Memory::i32 && lanes_ == kMaskRegisterLanes &&
             native_lanes() == kMaskRegisterLanes) {
    value = gather_nearby(step);
  } else {
    value = gather(step);
  }
  if (step.memory == Memory::f32) return LLVMBuildFPExt(b_, value, type(result), "");
  return step.memory == Memory::f64 ? value : LLVMBuildIntCast2(b_, value, type(result), step.memory != Memory::u8, "");
}

void Emitter::store(const Instruction& step) {
  const bool wide = !std::ranges::all_of(step.args, [&](Reg reg) { return is_shared(reg); });
  LLVMTypeRef stored = widened(stored_type(step.memory), wide);
  Value value = get(step.args[2], wide);
  value = step.memory <= Memory::f32 ? LLVMBuildFPCast(b_, value, stored, "") : LLVMBuildTrunc(b_, value, stored, "");
  const Value one = LLVMConstInt(i32_, 1, 0), mask = read(mask_);
  if (!wide) {
    tagged(LLVMBuildStore(b_, value, element(step, false)), step.detail);
  } else if (!is_consecutive(step.args[1])) {
    tagged(intrinsic("llvm.masked.scatter", {stored, widened(pointer_)}, {value, element(step, true), one, mask}),
           step.detail);
  } else {
    const Value address = element(step, false);
    const Label some = label(), end = label();
    if (lanes_ < kMaskRegisterLanes) {
      const Label all = label();
      branch(any(LLVMBuildNot(b_, mask, "")), some, all);
      at(all);
      LLVMSetAlignment(tagged(LLVMBuildStore(b_, value, address), step.detail), 1);
    }
    LLVMBuildBr(b_, lanes_ < kMaskRegisterLanes ? end : some);
    at(some);
    tagged(intrinsic("llvm.masked.store", {stored, pointer_}, {value, address, one, mask}), step.detail);
    LLVMBuildBr(b_, end);
    at(end);
  }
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
    case Op::to_f64: return LLVMBuildSIToFP(b_, arg(0), as, "");
    // Out of range it is poison, and lanes that are not running hold anything.
    case Op::to_i64: return LLVMBuildFreeze(b_, LLVMBuildFPToSI(b_, arg(0), as, ""), "");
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
