// Loads and stores. A lane that is not running stores nothing, and loads only from where it cannot fault.
#include "codegen/emitter.h"

namespace skein::codegen {
namespace {

using ir::Op;
using world::Storage;

// Names for the memory that is in no buffer.
constexpr const char* kAddresses = "addresses";  // Of buffers. Only calls change them.
constexpr const char* kLists = "lists";          // And the tables that a kernel makes.
constexpr const char* kConstants = "constants";

// Nothing is known of where a vector of elements starts.
LLVMValueRef unaligned(LLVMValueRef access) {
  LLVMSetAlignment(access, 1);
  return access;
}

}  // namespace

LLVMTypeRef Emitter::stored_type(Storage storage) const {
  switch (storage) {
    case Storage::f64: return f64_;
    case Storage::f32: return LLVMFloatTypeInContext(context_);
    case Storage::i32: return i32_;
    case Storage::u8: return LLVMInt8TypeInContext(context_);
  }
  return nullptr;
}

LLVMTypeRef Emitter::stored_type(const Instruction& step) const {
  return step.op == Op::item ? f64_ : stored_type(ir::storage_of(kernel_.symbols[step.symbol]));
}

// Accesses for which this differs never overlap.
std::string Emitter::memory_of(const Instruction& step) const {
  if (step.op == Op::item) return kLists;
  const auto* buffer = std::get_if<runtime::BufferName>(&kernel_.symbols[step.symbol]);
  return buffer != nullptr ? buffer->memory().text() : kConstants;
}

// Tells LLVM so, by making each memory a type of its own.
LLVMValueRef Emitter::tagged(Value access, const std::string& memory) {
  const auto text = [&](std::string_view name) { return LLVMMDStringInContext2(context_, name.data(), name.size()); };
  const auto node = [&](std::vector<LLVMMetadataRef> parts) {
    return LLVMMDNodeInContext2(context_, parts.data(), parts.size());
  };
  constexpr std::string_view kKind = "tbaa";
  LLVMMetadataRef offset = LLVMValueAsMetadata(integer(0));
  LLVMMetadataRef root = node({text("skein")});
  LLVMMetadataRef type = node({text(memory), root, offset});
  const Value tag = LLVMMetadataAsValue(context_, node({type, type, offset}));
  LLVMSetMetadata(access, LLVMGetMDKindIDInContext(context_, kKind.data(), kKind.size()), tag);
  return access;
}

LLVMValueRef Emitter::address_in_cell(Value cell) { return tagged(read({cell, pointer_}), kAddresses); }

// Where the elements start. For an item it is a vector if each lane has a list of its own.
LLVMValueRef Emitter::base_of(const Instruction& step) {
  if (step.op == Op::item) {
    const Reg list = step.args[0];
    return LLVMBuildIntToPtr(b_, get(list), widened(pointer_, is_vector(list)), "");
  }
  // A birth may have moved the buffer since it was last used.
  const bool may_move =
      std::holds_alternative<runtime::BufferName>(kernel_.symbols[step.symbol]) && !kernel_.buffers_stay && !on_gpu_;
  return may_move ? address_in_cell(symbols_[step.symbol]) : symbols_[step.symbol];
}

LLVMValueRef Emitter::gather(const Instruction& step, Value base, Reg index) {
  LLVMTypeRef elements = widened(stored_type(step));
  Value mask = read(mask_);
  Value addresses = at(stored_type(step), base, get(index, true));
  if (lanes_ < kMaskRegisterLanes) {
    // A masked gather would become a branch for each lane, so idle lanes read the launch instead.
    addresses = LLVMBuildSelect(b_, mask, addresses, splat(launch_), "");
    mask = LLVMConstAllOnes(mask_.type);
  }
  const Value alignment = int32(1);
  const Value gathered = llvm_intrinsic("llvm.masked.gather", {elements, widened(pointer_)},
                                        {addresses, alignment, mask, LLVMConstNull(elements)});
  return tagged(gathered, memory_of(step));
}

// Every buffer has a first row. Masking the row, and not the address, lets fields of one agent share the unpacking.
LLVMValueRef Emitter::gather_by_lanes(const Instruction& step, Value base, Reg index) {
  LLVMTypeRef element = stored_type(step);
  const Value rows = LLVMBuildSelect(b_, read(mask_), get(index, true), LLVMConstNull(widened(i64_)), "");
  Value result = LLVMGetPoison(widened(element));
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const Value row = LLVMBuildExtractElement(b_, rows, integer(lane), "");
    const Value value = tagged(read({at(element, base, row), element}), memory_of(step));
    result = LLVMBuildInsertElement(b_, result, value, integer(lane), "");
  }
  return result;
}

// Picks the elements at `places` out of two vectors. Floats go as the int32s that have their bits.
LLVMValueRef Emitter::permute(const Instruction& step, const std::array<Value, 2>& halves, Value places) {
  const platform::TwoVectorPermutes permutes = set_.permutes;
  if (stored_type(step) == f64_) return llvm_intrinsic(permutes.of_doubles, {}, {halves[0], places, halves[1]});

  // That instruction has twice our lanes, so the places are given twice and half of its result is dropped.
  const Value narrow = LLVMBuildTrunc(b_, places, widened(i32_), "");
  const Value twice = LLVMBuildShuffleVector(b_, narrow, narrow, count_up(i32_, 2 * lanes_), "");
  const Value picked = llvm_intrinsic(permutes.of_int32s, {}, {halves[0], twice, halves[1]});
  const Value first_half = LLVMBuildShuffleVector(b_, picked, picked, count_up(i32_, lanes_), "");
  return LLVMBuildBitCast(b_, first_half, widened(stored_type(step)), "");
}

// Lanes that are neighbours mostly want neighbouring rows. Two vectors and a shuffle then cost a fifth of a gather.
// The window is two whole vectors, starting half of one before the first lane's row.
LLVMValueRef Emitter::gather_nearby(const Instruction& step, Value base, Reg index) {
  const bool doubles = stored_type(step) == f64_;
  LLVMTypeRef element = doubles ? f64_ : i32_;
  const unsigned per_vector = doubles ? lanes_ : 2 * lanes_;
  const Value indexes = get(index, true);
  const Value mask = read(mask_);
  const Value first_index = LLVMBuildExtractElement(b_, indexes, integer(0), "");
  const Value start = LLVMBuildSub(b_, first_index, integer(per_vector / 2), "");
  const Value places = LLVMBuildSub(b_, indexes, splat(start), "");
  const Value in_window = LLVMBuildICmp(b_, LLVMIntULT, places, splat(integer(2L * per_vector)), "");
  const Value served = LLVMBuildAnd(b_, mask, in_window, "");
  const Value serves_all = LLVMBuildICmp(b_, LLVMIntEQ, mask_bits(served), mask_bits(mask), "");

  const Variable result = variable(widened(stored_type(step)));
  const Block near = new_block();
  const Block far = new_block();
  const Block end = new_block();
  // With no lane running, the window may be anywhere.
  branch(LLVMBuildAnd(b_, serves_all, any(mask), ""), near, far);

  continue_in(near);
  const Value window = at(element, base, start);
  const auto half = [&](unsigned offset) {
    const Variable vector{at(element, window, integer(offset)), LLVMVectorType(element, per_vector)};
    return unaligned(tagged(read(vector), memory_of(step)));
  };
  write(result, permute(step, {half(0), half(per_vector)}, places));
  jump(end);

  continue_in(far);
  write(result, gather(step, base, index));
  jump(end);

  continue_in(end);
  return read(result);
}

// The elements as they are stored. A buffer has room at both ends, so vectors may be read around any element of one
// that some lane wants.
LLVMValueRef Emitter::load_from(const Instruction& step, Value base, Reg index) {
  LLVMTypeRef element = stored_type(step);
  if (!is_vector(step.results[0])) return tagged(read({at(element, base, get(index)), element}), memory_of(step));

  const bool is_buffer =
      step.op == Op::load && std::holds_alternative<runtime::BufferName>(kernel_.symbols[step.symbol]);
  if (!is_buffer) return gather(step, base, index);
  if (is_consecutive(index))
    return unaligned(tagged(read({at(element, base, get(index)), widened(element)}), memory_of(step)));
  if (lanes_ < kMaskRegisterLanes) return gather_by_lanes(step, base, index);
  const bool can_permute = element != stored_type(Storage::u8) && set_.permutes.of_doubles != nullptr;
  return can_permute ? gather_nearby(step, base, index) : gather(step, base, index);
}

LLVMValueRef Emitter::load(const Instruction& step) {
  const Value stored = load_from(step, base_of(step), step.args.back());
  const Reg result = step.results[0];
  if (stored_type(step) == f64_) return stored;
  if (scalar_type(result) == f64_) return with_plain_nan(LLVMBuildFPExt(b_, stored, type(result), ""));
  const bool is_signed = stored_type(step) == i32_;
  return LLVMBuildIntCast2(b_, stored, type(result), is_signed ? 1 : 0, "");
}

// Idle lanes ask for the first element, rather than waste a trip to memory on whatever they hold.
void Emitter::prefetch(const Instruction& step) {
  const Value for_reading = int32(0);
  const Value in_every_cache = int32(3);
  const Value of_data = int32(1);
  const Value base = base_of(step);
  Value indexes = get(step.args[0], lanes_ > 1);
  if (lanes_ > 1) indexes = LLVMBuildSelect(b_, read(mask_), indexes, LLVMConstNull(widened(i64_)), "");
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const Value index = lanes_ > 1 ? LLVMBuildExtractElement(b_, indexes, integer(lane), "") : indexes;
    const Value address = at(stored_type(step), base, index);
    llvm_intrinsic("llvm.prefetch", {pointer_}, {address, for_reading, in_every_cache, of_data});
  }
}

// Narrow vectors have slow masked stores, so there a plain one serves when every lane is running. So it does for bytes:
// their masked store covers a whole register, and the next block's load must wait for it.
void Emitter::store_consecutive(const Instruction& step, Value value, Value address) {
  const Value mask = read(mask_);
  const Block some = new_block();
  const Block end = new_block();
  if (lanes_ < kMaskRegisterLanes || stored_type(step) == stored_type(Storage::u8)) {
    const Block all = new_block();
    branch(any(LLVMBuildNot(b_, mask, "")), some, all);
    continue_in(all);
    unaligned(tagged(LLVMBuildStore(b_, value, address), memory_of(step)));
    jump(end);
  } else {
    jump(some);
  }

  continue_in(some);
  const Value alignment = int32(1);
  tagged(llvm_intrinsic("llvm.masked.store", {LLVMTypeOf(value), pointer_}, {value, address, alignment, mask}),
         memory_of(step));
  jump(end);
  continue_in(end);
}

void Emitter::store(const Instruction& step) {
  const Reg index = step.args[0];
  const Reg given = step.args[1];
  const bool wide = !is_shared(index) || !is_shared(given);
  LLVMTypeRef element = stored_type(step);
  LLVMTypeRef stored = widened(element, wide);
  Value value = scalar_type(given) == f64_ ? LLVMBuildFPCast(b_, get(given, wide), stored, "")
                                           : LLVMBuildTrunc(b_, get(given, wide), stored, "");
  if (element == stored_type(Storage::f32)) value = with_plain_nan(value);
  const Value base = base_of(step);
  if (!wide) {
    tagged(LLVMBuildStore(b_, value, at(element, base, get(index))), memory_of(step));
  } else if (is_consecutive(index)) {
    store_consecutive(step, value, at(element, base, get(index)));
  } else {
    const Value addresses = at(element, base, get(index, true));
    const Value alignment = int32(1);
    tagged(
        llvm_intrinsic("llvm.masked.scatter", {stored, widened(pointer_)}, {value, addresses, alignment, read(mask_)}),
        memory_of(step));
  }
}

// Each lane has tables of its own.
void Emitter::put(const Instruction& step) {
  const bool wide = lanes_ > 1;
  const Value table = LLVMBuildIntToPtr(b_, get(step.args[0], wide), widened(pointer_, wide), "");
  const Value address = at(f64_, table, get(step.args[1], wide));
  const Value value = get(step.args[2], wide);
  if (!wide) {
    tagged(LLVMBuildStore(b_, value, address), kLists);
    return;
  }
  const Value alignment = int32(alignof(double));
  tagged(llvm_intrinsic("llvm.masked.scatter", {widened(f64_), widened(pointer_)},
                        {value, address, alignment, read(mask_)}),
         kLists);
}

}  // namespace skein::codegen
