// Regions, and the masks that say which lanes run them.
#include <cstddef>

#include "codegen/emitter.h"
#include "platform/assert.h"

namespace skein::codegen {
namespace {

using ir::Op;
using ir::Region;
using kernels::Launch;
using End = Region::End;

// Costs are in simple operations. Below kCheapRegion, running a region for no lanes is cheaper than a branch that is
// hard to predict. kUnsafe stands for code that may not be run for no lanes at all.
constexpr int kCheapRegion = 56;
constexpr int kSlowOperation = 12;
constexpr int kGuardedRegion = kCheapRegion / 3;
constexpr int kUnsafe = 1000;

// A list that was never asked for has no address, so its items cannot be read.
bool needs_running_lane(Op op) {
  switch (op) {
    case Op::everyone:
    case Op::maths:
    case Op::store:
    case Op::item:
    case Op::put:
    case Op::call:
    case Op::poll:
    case Op::once:
    case Op::loop: return true;
    default: return false;
  }
}

// Whether lanes may leave it for a block that is around it, and so be missing after it.
bool exits_outwards(const ir::Instruction& step) {
  std::set<ir::Label> inside;
  if (step.is_block()) inside.insert(step.label);
  bool found = false;
  for (const auto& side : step.regions) {
    ir::for_each_region(*side, [&](const Region& region) {
      for (const ir::Instruction& each : region.code)
        if (each.is_block()) inside.insert(each.label);
      found |= region.end == End::exit && !inside.contains(region.label);
    });
  }
  return found;
}

}  // namespace

// They are zeroed again here, since in a loop they would otherwise seem to carry values from turn to turn.
std::vector<Emitter::Variable> Emitter::variables(const std::vector<Reg>& regs) {
  std::vector<Variable> made;
  for (const Reg reg : regs) {
    made.push_back(variable(type(reg)));
    write(made.back(), LLVMConstNull(type(reg)));
  }
  return made;
}

void Emitter::assign(const std::vector<Variable>& to, const std::vector<Reg>& like, const std::vector<Reg>& from) {
  SKEIN_ASSERT(to.size() == like.size() && to.size() == from.size());
  for (size_t i = 0; i < to.size(); ++i) write(to[i], get(from[i], is_vector(like[i])));
}

void Emitter::adopt(const std::vector<Reg>& regs, const std::vector<Variable>& from) {
  for (size_t i = 0; i < regs.size(); ++i) define(regs[i], read(from[i]));
}

void Emitter::go_on_if_any() {
  const Block on = new_block();
  branch(any(read(mask_)), on, when_empty_.back());
  continue_in(on);
}

int Emitter::cost(const Region& code) const {
  if (code.end == End::fail || code.end == End::unreachable) return kUnsafe;
  int total = 0;
  for (const Instruction& step : code.code) {
    if (total >= kUnsafe) break;
    if (needs_running_lane(step.op)) return kUnsafe;
    const bool gathers = (step.op == Op::load || step.op == Op::prefetch) && is_vector(step.args[0]);
    total += gathers || step.op == Op::divide || step.op == Op::sqrt ? kSlowOperation : 1;
    for (const auto& inner : step.regions) {
      const int inside = cost(*inner);
      const bool guards_itself = step.op == Op::if_ && is_vector(step.args[0]) && inside > kCheapRegion;
      total += guards_itself ? kGuardedRegion : inside;
    }
  }
  return total;
}

void Emitter::uniform_if(const Instruction& step) {
  const std::vector<Variable> results = variables(step.results);
  const std::array sides{new_block(), new_block()};
  const Block end = new_block();
  branch(get(step.args[0]), sides[0], sides[1], step.rare || step.regions[0]->end == End::fail);
  enter_if_later(step, sides[0]);
  for (const size_t side : {0, 1}) {
    continue_in(sides[side]);
    region(*step.regions[side], [&] {
      assign(results, step.results, step.regions[side]->args);
      jump(end);
    });
  }
  continue_in(end);
  adopt(step.results, results);
}

// Runs one side of an `if` under a mask, and returns the lanes that came to its end.
LLVMValueRef Emitter::masked_side(const Region& code, Value mask, bool rare,
                                  const std::function<void()>& keep_results) {
  write(mask_, mask);
  const Block inside = new_block();
  const Block end = new_block();
  if (rare || cost(code) > kCheapRegion) {
    branch(any(mask), inside, end, rare);
  } else {
    jump(inside);
  }

  continue_in(inside);
  when_empty_.push_back(end);
  region(code, [&] {
    keep_results();
    jump(end);
  });
  when_empty_.pop_back();
  continue_in(end);
  return read(mask_);
}

void Emitter::masked_if(const Instruction& step) {
  const Value condition = get(step.args[0]);
  const Value outer = read(mask_);
  std::array<std::vector<Variable>, 2> given;
  std::array<Value, 2> survivors{};
  for (const size_t side : {0, 1}) {
    const Region& code = *step.regions[side];
    given[side] = variables(step.results);
    const Value takes_side = side == 0 ? condition : LLVMBuildNot(b_, condition, "");
    const bool rare = code.end == End::fail || (side == 0 && step.rare);
    survivors[side] = masked_side(code, LLVMBuildAnd(b_, outer, takes_side, ""), rare,
                                  [&] { assign(given[side], step.results, code.args); });
  }

  for (size_t i = 0; i < step.results.size(); ++i) {
    const auto gives = [&](size_t side) {
      const Region& code = *step.regions[side];
      return code.end == End::yield && !is_undefined(code.args[i]);
    };
    if (gives(0) && gives(1)) {
      define(step.results[i], LLVMBuildSelect(b_, condition, read(given[0][i]), read(given[1][i]), ""));
    } else {
      define(step.results[i], read(given[gives(0) ? 0 : 1][i]));
    }
  }

  if (exits_outwards(step)) {
    write(mask_, LLVMBuildOr(b_, survivors[0], survivors[1], ""));
    go_on_if_any();
  } else {
    write(mask_, outer);
  }
}

// Where all lanes leave together this is a jump. Otherwise those that are running note their results, and stop.
void Emitter::exit(const Region& from) {
  const OpenBlock& target = blocks_.at(from.label);
  if (!is_divergent(from.label)) {
    assign(target.results, target.step->results, from.args);
    jump(target.end);
    return;
  }
  const Value mask = read(mask_);
  for (size_t i = 0; i < from.args.size(); ++i) {
    if (is_undefined(from.args[i])) continue;
    const Variable& result = target.results[i];
    write(result, LLVMBuildSelect(b_, mask, get(from.args[i], true), read(result), ""));
  }
  write(target.left, LLVMBuildOr(b_, read(target.left), mask, ""));
  write(mask_, LLVMConstNull(mask_.type));
  jump(when_empty_.back());
}

void Emitter::block(const Instruction& step) {
  const OpenBlock open{&step, new_block(), variables(step.results), variable(mask_.type)};
  blocks_[step.label] = open;
  const bool divergent = is_divergent(step.label);
  const Value outer = read(mask_);
  write(open.left, LLVMConstNull(mask_.type));

  if (divergent) when_empty_.push_back(open.end);
  region(*step.regions[0], {});
  if (divergent) when_empty_.pop_back();

  continue_in(open.end);
  adopt(step.results, open.results);
  if (!divergent) return;
  if (exits_outwards(step)) {
    write(mask_, read(open.left));
    go_on_if_any();
  } else {
    write(mask_, outer);
  }
}

// The memo holds a flag, the values that the block used last time, and what it gave, which every lane shares.
void Emitter::once(const Instruction& step) {
  const auto keys = spreads_.memo_keys.find(step.label);
  if (on_gpu_) name_total(step);
  if (on_gpu_ || keys == spreads_.memo_keys.end()) {
    block(step);
    return;
  }
  const Value memo = read(launch_member(offsetof(Launch, memo), pointer_));
  const auto next_word = [&](LLVMTypeRef type) {
    const Variable place{word(memo, memo_used_), type};
    ++memo_used_;
    return place;
  };

  const Variable is_filled = next_word(i64_);
  Value is_known = LLVMBuildIsNotNull(b_, read(is_filled), "");
  std::vector<std::pair<Variable, Value>> keys_and_bits;
  for (const Reg key : keys->second) {
    const Variable remembered = next_word(i64_);
    const Value bits = LLVMBuildZExtOrBitCast(b_, get(key), i64_, "");
    is_known = LLVMBuildAnd(b_, is_known, LLVMBuildICmp(b_, LLVMIntEQ, read(remembered), bits, ""), "");
    keys_and_bits.emplace_back(remembered, bits);
  }
  std::vector<Variable> results;
  for (const Reg reg : step.results) results.push_back(next_word(scalar_type(reg)));

  const Block compute = new_block();
  const Block end = new_block();
  branch(is_known, end, compute);
  continue_in(compute);
  block(step);
  for (size_t i = 0; i < results.size(); ++i) write(results[i], in_first_lane(step.results[i]));
  for (const auto& [remembered, bits] : keys_and_bits) write(remembered, bits);
  write(is_filled, integer(1));
  jump(end);

  continue_in(end);
  for (size_t i = 0; i < results.size(); ++i) {
    const Value result = read(results[i]);
    define(step.results[i], is_vector(step.results[i]) ? splat(result) : result);
  }
}

// Parameters need no masks: a lane that has left took its values with it.
void Emitter::loop(const Instruction& step) {
  const Region& body = *step.regions[0];
  const std::vector<Variable> carried = variables(body.parameters);
  assign(carried, body.parameters, step.args);
  const Block head = new_block();
  jump(head);

  continue_in(head);
  adopt(body.parameters, carried);
  region(body, [&] {
    assign(carried, body.parameters, body.args);
    jump(head);
  });
  // Nothing comes here, but the region around the loop still has its end to write.
  continue_in(new_block());
}

void Emitter::poll(const Instruction& step) {
  const Value must_stop = on_gpu_ ? call_by_name("skein_must_stop", i32_, {worker_}) : read({stop_, i32_});
  if (!on_gpu_) LLVMSetOrdering(must_stop, LLVMAtomicOrderingMonotonic);
  const Block stopped = new_block();
  const Block on = new_block();
  branch(LLVMBuildIsNotNull(b_, must_stop, ""), stopped, on, true);

  continue_in(stopped);
  const Value lane = LLVMBuildZExt(b_, first_lane(), i64_, "");
  write(launch_member(offsetof(Launch, stopped_at), i64_), LLVMBuildAdd(b_, position_, lane, ""));
  fail(step.site, {});
  continue_in(on);
}

void Emitter::fail(int site, const std::vector<Reg>& values) {
  write(launch_member(offsetof(Launch, failed_site), i64_), integer(site));
  for (size_t i = 0; i < values.size(); ++i)
    write(launch_member(offsetof(Launch, failed_values) + i * sizeof(double), f64_), in_first_lane(values[i]));
  LLVMBuildRet(b_, position_);
}

void Emitter::instruction(const Instruction& step) {
  switch (step.op) {
    case Op::if_:
      if (is_vector(step.args[0])) {
        masked_if(step);
      } else {
        uniform_if(step);
      }
      break;
    case Op::block: block(step); break;
    case Op::once: once(step); break;
    case Op::loop: loop(step); break;
    case Op::store: store(step); break;
    case Op::put: put(step); break;
    case Op::prefetch: prefetch(step); break;
    case Op::poll: poll(step); break;
    case Op::note: write({turn_word(step.args[0]), f64_}, get(step.args[1])); break;
    case Op::pause: pause(step); break;
    case Op::later: later(step); break;
    case Op::call: {
      const Value result = call(step);
      if (!step.results.empty()) define(step.results[0], result);
      break;
    }
    default: define(step.results[0], compute(step));
  }
}

void Emitter::region(const Region& code, const std::function<void()>& on_yield) {
  for (const Instruction& step : code.code) instruction(step);
  switch (code.end) {
    case End::yield:
    case End::repeat: on_yield(); break;
    case End::exit: exit(code); break;
    case End::fail: fail(code.site, code.args); break;
    default: LLVMBuildUnreachable(b_);
  }
}

}  // namespace skein::codegen
