#include <algorithm>
#include <cstddef>

#include "codegen/emitter.h"

namespace skein::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Region;
using End = Region::End;

// Below this many simple operations, running a region for no lanes is cheaper than a branch that is hard to predict.
constexpr int kCheapRegion = 56;
constexpr int kUnsafe = 1000;

bool has_exit(const Instruction& step, bool including_own) {
  std::set<int> inner;
  if (!including_own) inner.insert(int(step.detail));
  bool found = false;
  for (const auto& side : step.regions) {
    ir::for_each_region(*side, [&](const Region& region) {
      for (const Instruction& each : region.code)
        if (each.op == Op::block || each.op == Op::once) inner.insert(int(each.detail));
      found |= region.end == End::exit && !inner.contains(region.target);
    });
  }
  return found;
}

}  // namespace

Emitter::Emitter(LLVMModuleRef module, const ir::Kernel& kernel, const Spreads& spreads, Target target)
    : module_(module),
      context_(LLVMGetModuleContext(module)),
      b_(LLVMCreateBuilderInContext(context_)),
      entry_(LLVMCreateBuilderInContext(context_)),
      kernel_(kernel),
      spreads_(spreads),
      lanes_(target.lanes),
      dense_(target.dense),
      f64_(LLVMDoubleTypeInContext(context_)),
      i64_(LLVMInt64TypeInContext(context_)),
      i32_(LLVMInt32TypeInContext(context_)),
      bool_(LLVMInt1TypeInContext(context_)),
      pointer_(LLVMPointerTypeInContext(context_, 0)),
      values_(kernel.types.size()) {}

LLVMValueRef Emitter::emit(const std::string& name) {
  std::array parameters{pointer_, i64_, i64_};
  function_ = LLVMAddFunction(module_, name.c_str(), LLVMFunctionType(i64_, parameters.data(), 3, 0));
  const Label entry = label(), start = label(), head = label(), body = label(), next = label(), done = label();
  LLVMPositionBuilderAtEnd(entry_, entry);
  LLVMPositionBuilderBefore(entry_, LLVMBuildBr(entry_, start));
  at(start);
  mask_ = variable(widened(bool_, lanes_ > 1));
  for (const Reg reg : spreads_.escaping) escaped_.emplace(reg, variable(type(reg)));
  inputs_ = launch(offsetof(Launch, inputs), pointer_);
  worker_ = launch(offsetof(Launch, worker), pointer_);
  stop_ = launch(offsetof(Launch, stop), pointer_);
  const Value rows = launch(offsetof(Launch, rows), pointer_), end = LLVMGetParam(function_, 2);
  const Variable position = variable(i64_);
  write(position, LLVMGetParam(function_, 1));
  region(kernel_.prologue, [&] { LLVMBuildBr(b_, head); });

  at(head);
  row_ = position_ = read(position);
  branch(LLVMBuildICmp(b_, LLVMIntSLT, position_, end, ""), body, done);
  at(body);
  if (lanes_ > 1)
    write(mask_, LLVMBuildICmp(b_, LLVMIntSLT, count_up(i64_, 0, int(lanes_)),
                               splat(LLVMBuildSub(b_, end, position_, "")), ""));
  if (!dense_) {
    const Value listed = LLVMBuildGEP2(b_, i32_, rows, &position_, 1, "");
    row_ = lanes_ == 1 ? LLVMBuildLoad2(b_, i32_, listed, "")
                       : intrinsic("llvm.masked.load", {widened(i32_), pointer_},
                                   {listed, LLVMConstInt(i32_, 4, 0), read(mask_), LLVMConstNull(widened(i32_))});
    row_ = LLVMBuildSExt(b_, row_, widened(i64_, lanes_ > 1), "");
  }
  when_empty_.push_back(next);
  region(kernel_.body, [&] { LLVMBuildBr(b_, next); });
  at(next);
  write(position, LLVMBuildAdd(b_, position_, integer(lanes_), ""));
  LLVMBuildBr(b_, head);
  at(done);
  LLVMBuildRet(b_, end);
  return function_;
}

// Zero, because a load that is run for no lanes may take its index from one that was never set.
Emitter::Variable Emitter::variable(LLVMTypeRef type) {
  const Value address = LLVMBuildAlloca(entry_, type, "");
  LLVMBuildStore(entry_, LLVMConstNull(type), address);
  return {address, type};
}

std::vector<Emitter::Variable> Emitter::variables(const std::vector<Reg>& regs) {
  std::vector<Variable> made;
  for (const Reg reg : regs) write(made.emplace_back(variable(type(reg))), LLVMConstNull(type(reg)));
  return made;
}

void Emitter::assign(const std::vector<Variable>& to, const std::vector<Reg>& like, const std::vector<Reg>& from) {
  for (size_t i = 0; i < to.size(); ++i) write(to[i], get(from[i], is_vector(like[i])));
}

void Emitter::adopt(const std::vector<Reg>& regs, const std::vector<Variable>& from) {
  for (size_t i = 0; i < regs.size(); ++i) define(regs[i], read(from[i]));
}

void Emitter::branch(Value condition, Label yes, Label no, bool rare) {
  if (rare) condition = intrinsic("llvm.expect", {bool_}, {condition, LLVMConstNull(bool_)});
  LLVMBuildCondBr(b_, condition, yes, no);
}

LLVMValueRef Emitter::first_lane() {
  return intrinsic("llvm.cttz", {i32_}, {mask_bits(read(mask_)), LLVMConstNull(bool_)});
}

LLVMValueRef Emitter::in_first_lane(Reg reg) {
  return is_vector(reg) ? LLVMBuildExtractElement(b_, get(reg), first_lane(), "") : get(reg);
}

void Emitter::go_on_if_any() {
  const Label on = label();
  branch(any(read(mask_)), on, when_empty_.back());
  at(on);
}

int Emitter::cost(const Region& code) const {
  int total = code.end == End::fail || code.end == End::unreachable ? kUnsafe : 0;
  for (const Instruction& step : code.code) {
    if (total >= kUnsafe) break;
    const bool acts = step.op >= Op::everyone && step.op != Op::load && step.op != Op::if_ && step.op != Op::block;
    if (acts || (step.op == Op::load && step.detail == ir::kListMemory)) return kUnsafe;
    const bool slow = step.op == Op::divide || step.op == Op::sqrt || (step.op == Op::load && is_vector(step.args[1]));
    total += slow ? 12 : 1;
    for (const auto& inner : step.regions) {
      const int inside = cost(*inner);
      const bool guards_itself = step.op == Op::if_ && is_vector(step.args[0]) && inside > kCheapRegion;
      total += guards_itself ? kCheapRegion / 3 : inside;
    }
  }
  return total;
}

void Emitter::uniform_if(const Instruction& step) {
  const std::vector<Variable> results = variables(step.results);
  const std::array sides{label(), label()};
  const Label end = label();
  branch(get(step.args[0]), sides[0], sides[1], step.detail == 1 || step.regions[0]->end == End::fail);
  for (const size_t side : {0, 1}) {
    at(sides[side]);
    region(*step.regions[side], [&] {
      assign(results, step.results, step.regions[side]->args);
      LLVMBuildBr(b_, end);
    });
  }
  at(end);
  adopt(step.results, results);
}

void Emitter::masked_if(const Instruction& step) {
  const Value condition = get(step.args[0]), outer = read(mask_);
  std::array<std::vector<Variable>, 2> given;
  std::array<Value, 2> survivors{};
  for (const size_t side : {0, 1}) {
    const Region& code = *step.regions[side];
    given[side] = variables(step.results);
    const Value mask = LLVMBuildAnd(b_, outer, side == 0 ? condition : LLVMBuildNot(b_, condition, ""), "");
    write(mask_, mask);
    const Label inside = label(), end = label();
    const bool rare = code.end == End::fail || (side == 0 && step.detail == 1);
    if (rare || cost(code) > kCheapRegion)
      branch(any(mask), inside, end, rare);
    else
      LLVMBuildBr(b_, inside);
    at(inside);
    when_empty_.push_back(end);
    region(code, [&] {
      assign(given[side], step.results, code.args);
      LLVMBuildBr(b_, end);
    });
    when_empty_.pop_back();
    at(end);
    survivors[side] = read(mask_);
  }
  for (size_t i = 0; i < step.results.size(); ++i) {
    const auto gives = [&](size_t side) {
      return step.regions[side]->end == End::yield && spreads_.of[step.regions[side]->args[i]] != Spread::unknown;
    };
    define(step.results[i], gives(0) && gives(1)
                                ? LLVMBuildSelect(b_, condition, read(given[0][i]), read(given[1][i]), "")
                                : read(given[gives(0) ? 0 : 1][i]));
  }
  if (!has_exit(step, true)) return write(mask_, outer);
  write(mask_, LLVMBuildOr(b_, survivors[0], survivors[1], ""));
  go_on_if_any();
}

void Emitter::exit(const Region& from) {
  const OpenBlock& target = blocks_.at(from.target);
  if (!is_divergent(from.target)) {
    assign(target.results, target.step->results, from.args);
    LLVMBuildBr(b_, target.end);
    return;
  }
  const Value mask = read(mask_);
  for (size_t i = 0; i < from.args.size(); ++i) {
    if (spreads_.of[from.args[i]] == Spread::unknown) continue;
    write(target.results[i], LLVMBuildSelect(b_, mask, get(from.args[i], true), read(target.results[i]), ""));
  }
  write(target.left, LLVMBuildOr(b_, read(target.left), mask, ""));
  write(mask_, LLVMConstNull(mask_.type));
  LLVMBuildBr(b_, when_empty_.back());
}

void Emitter::block(const Instruction& step) {
  const bool divergent = is_divergent(int(step.detail));
  const OpenBlock& open = blocks_[int(step.detail)] = {&step, label(), variables(step.results), variable(mask_.type)};
  const Value outer = read(mask_);
  write(open.left, LLVMConstNull(mask_.type));
  if (divergent) when_empty_.push_back(open.end);
  region(*step.regions[0], {});
  if (divergent) when_empty_.pop_back();
  at(open.end);
  adopt(step.results, open.results);
  if (!divergent) return;
  if (!has_exit(step, false)) return write(mask_, outer);
  write(mask_, read(open.left));
  go_on_if_any();
}

// The memo holds a flag, the values that the block used last time, and what it gave, which every lane shares.
void Emitter::once(const Instruction& step) {
  const auto keys = spreads_.memo_keys.find(int(step.detail));
  if (keys == spreads_.memo_keys.end()) return block(step);
  const Value memo = launch(offsetof(Launch, memo), pointer_), flag = word(memo, memo_used_++);
  Value known = LLVMBuildICmp(b_, LLVMIntNE, LLVMBuildLoad2(b_, i64_, flag, ""), integer(0), "");
  std::vector<std::pair<Value, Value>> key_words;
  for (const Reg key : keys->second) {
    const Value bits = LLVMBuildZExtOrBitCast(b_, get(key), i64_, ""), address = word(memo, memo_used_++);
    known = LLVMBuildAnd(b_, known, LLVMBuildICmp(b_, LLVMIntEQ, LLVMBuildLoad2(b_, i64_, address, ""), bits, ""), "");
    key_words.emplace_back(bits, address);
  }
  std::vector<Variable> results;
  for (const Reg reg : step.results) results.push_back({word(memo, memo_used_++), scalar_type(reg)});
  const Label compute = label(), end = label();
  branch(known, end, compute);
  at(compute);
  block(step);
  for (size_t i = 0; i < results.size(); ++i) {
    const Value value = in_first_lane(step.results[i]);
    write(results[i], value);
  }
  for (const auto& [bits, address] : key_words) LLVMBuildStore(b_, bits, address);
  LLVMBuildStore(b_, integer(1), flag);
  LLVMBuildBr(b_, end);
  at(end);
  for (size_t i = 0; i < results.size(); ++i)
    define(step.results[i], is_vector(step.results[i]) ? splat(read(results[i])) : read(results[i]));
}

// Parameters need no masks: a lane that has left took its values with it.
void Emitter::loop(const Instruction& step) {
  const Region& body = *step.regions[0];
  const std::vector<Variable> carried = variables(body.parameters);
  assign(carried, body.parameters, step.args);
  const Label head = label();
  LLVMBuildBr(b_, head);
  at(head);
  adopt(body.parameters, carried);
  region(body, [&] {
    assign(carried, body.parameters, body.args);
    LLVMBuildBr(b_, head);
  });
  at(label());
}

void Emitter::fail(int site, const std::vector<Reg>& values) {
  const Value launch = LLVMGetParam(function_, 0);
  LLVMBuildStore(b_, integer(site), word(launch, offsetof(Launch, failed_site) / 8));
  for (size_t i = 0; i < values.size(); ++i) {
    const Value value = in_first_lane(values[i]);
    LLVMBuildStore(b_, value, word(launch, offsetof(Launch, failed_values) / 8 + i));
  }
  LLVMBuildRet(b_, position_);
}

void Emitter::region(const Region& code, const std::function<void()>& on_yield) {
  for (const Instruction& step : code.code) {
    switch (step.op) {
      case Op::if_: is_vector(step.args[0]) ? masked_if(step) : uniform_if(step); break;
      case Op::block: block(step); break;
      case Op::once: once(step); break;
      case Op::loop: loop(step); break;
      case Op::store: store(step); break;
      case Op::poll: {
        const Value stop = LLVMBuildLoad2(b_, i32_, stop_, "");
        LLVMSetOrdering(stop, LLVMAtomicOrderingMonotonic);
        const Label stopped = label(), on = label();
        branch(LLVMBuildIsNotNull(b_, stop, ""), stopped, on, true);
        at(stopped);
        const Value lane = first_lane();
        LLVMBuildStore(b_, LLVMBuildAdd(b_, position_, LLVMBuildZExt(b_, lane, i64_, ""), ""),
                       word(LLVMGetParam(function_, 0), offsetof(Launch, stopped_at) / 8));
        fail(int(step.detail), {});
        at(on);
        break;
      }
      default:
        if (const Value value = compute(step); !step.results.empty()) define(step.results[0], value);
    }
  }
  switch (code.end) {
    case End::yield:
    case End::repeat: return on_yield();
    case End::exit: return exit(code);
    case End::fail: return fail(code.target, code.args);
    default: LLVMBuildUnreachable(b_);
  }
}

}  // namespace skein::codegen
