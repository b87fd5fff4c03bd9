#include <algorithm>
#include <array>

#include "codegen/emitter.h"

namespace skein::codegen {

using ir::Instruction;
using ir::Memory;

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

// Every column has a first row. Masking the row, and not the address, lets fields of one agent share the unpacking.
LLVMValueRef Emitter::gather_by_lanes(const Instruction& step) {
  LLVMTypeRef stored = stored_type(step.memory);
  const Value rows = LLVMBuildSelect(b_, read(mask_), get(step.args[1], true), LLVMConstNull(widened(i64_)), "");
  const Value column = LLVMBuildIntToPtr(b_, get(step.args[0]), pointer_, "");
  Value result = LLVMGetPoison(widened(stored));
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    Value row = LLVMBuildExtractElement(b_, rows, integer(lane), "");
    const Value value = LLVMBuildLoad2(b_, stored, LLVMBuildGEP2(b_, stored, column, &row, 1, ""), "");
    result = LLVMBuildInsertElement(b_, result, tagged(value, step.detail), integer(lane), "");
  }
  return result;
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
  } else if (column && lanes_ < kMaskRegisterLanes) {
    value = gather_by_lanes(step);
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

}  // namespace skein::codegen
