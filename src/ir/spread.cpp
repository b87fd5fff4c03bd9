#include "ir/spread.h"

#include <algorithm>

#include "platform/assert.h"

namespace skein::ir {
namespace {

// Every value starts as unknown, and takes its spread from its operands. A value also varies if lanes reach it by
// different paths: after an `if` on a varying condition, or through an exit that lanes take at different times.
// Spreads only widen, so walking until nothing changes comes to an end.
class Analysis {
 public:
  Analysis(const Kernel& kernel, bool dense, Spreads& out) : kernel_(kernel), dense_(dense), out_(out) {}

  void run() {
    out_.of.resize(kernel_.types.size());
    do {
      changed_ = false;
      walk(kernel_.prologue);
      walk(kernel_.body);
    } while (changed_);
  }

 private:
  void widen(Reg reg, Spread spread) {
    Spread& held = out_.of[reg];
    if (spread == Spread::unknown || spread == held || held == Spread::varying) return;
    held = held == Spread::unknown ? spread : Spread::varying;
    changed_ = true;
  }

  void hand(const std::vector<Reg>& from, const std::vector<Reg>& to, bool masked) {
    SKEIN_ASSERT(from.size() == to.size());
    for (size_t i = 0; i < from.size(); ++i) widen(to[i], masked ? Spread::varying : out_.of[from[i]]);
  }

  [[nodiscard]] bool splits_lanes(const Instruction& step) const {
    if (step.op == Op::if_) return out_.of[step.args[0]] == Spread::varying;
    return step.is_block() && out_.divergent.contains(step.label);
  }

  [[nodiscard]] Spread from_arguments(const Instruction& step) const {
    const auto count = [&](Spread spread) {
      return std::ranges::count(step.args, spread, [&](Reg reg) { return out_.of[reg]; });
    };
    if (count(Spread::varying) > 0) return Spread::varying;
    if (count(Spread::consecutive) == 0) return Spread::uniform;
    // Adding or taking away a uniform value keeps lanes one apart.
    const bool takes_away = step.op == Op::subtract && out_.of[step.args[0]] == Spread::consecutive;
    const bool shifts = (step.op == Op::add || takes_away) && count(Spread::consecutive) == 1;
    return shifts ? Spread::consecutive : Spread::varying;
  }

  [[nodiscard]] Spread of_call(const Instruction& call) const {
    const runtime::Intrinsic& callee = kernel_.callee(call);
    if (callee.takes_all_lanes()) return Spread::uniform;
    return callee.purity == runtime::Purity::impure ? Spread::varying : from_arguments(call);
  }

  [[nodiscard]] Spread computed(const Instruction& step) const {
    switch (step.op) {
      case Op::undefined: return Spread::unknown;
      case Op::copy: return out_.of[step.args[0]];
      case Op::row: return dense_ ? Spread::consecutive : Spread::varying;
      case Op::id:
      case Op::recall:
      case Op::later:
      case Op::lane: return Spread::varying;
      case Op::everyone: return Spread::uniform;
      case Op::call: return of_call(step);
      default: return from_arguments(step);
    }
  }

  // An exit is masked if anything between it and its block, or the block itself, splits the lanes.
  void leave(const Region& region) {
    bool masked = false;
    for (auto outer = open_.rbegin(); outer != open_.rend(); ++outer) {
      const Instruction& step = **outer;
      masked |= splits_lanes(step);
      if (!step.is_block() || step.label != region.label) continue;
      if (masked && out_.divergent.insert(step.label).second) changed_ = true;
      hand(region.args, step.results, masked);
      return;
    }
    SKEIN_ASSERT(!"an exit stands inside its block");
  }

  // A result that only one side gives needs no blending, so it may stay uniform though the lanes split.
  void merge(const Instruction& choice) {
    for (size_t i = 0; i < choice.results.size(); ++i) {
      int givers = 0;
      for (const auto& side : choice.regions) {
        if (side->end != Region::End::yield) continue;
        const Spread given = out_.of[side->args[i]];
        if (given == Spread::unknown) continue;
        ++givers;
        const bool blended = givers == 2 && splits_lanes(choice);
        widen(choice.results[i], blended ? Spread::varying : given);
      }
    }
  }

  void walk(const Region& region) {
    for (const Instruction& step : region.code) {
      if (step.regions.empty() && !step.results.empty()) widen(step.results[0], computed(step));
      if (step.op == Op::loop) hand(step.args, step.regions[0]->parameters, false);
      open_.push_back(&step);
      for (const auto& inner : step.regions) walk(*inner);
      open_.pop_back();
      if (step.op == Op::if_) merge(step);
    }
    if (region.end == Region::End::repeat) hand(region.args, region.parameters, false);
    if (region.end == Region::End::exit) leave(region);
  }

  const Kernel& kernel_;
  const bool dense_;
  Spreads& out_;
  bool changed_ = false;
  std::vector<const Instruction*> open_;  // Around the region being walked, the outermost first.
};

// Adds the values that the region uses where they are not in scope. It leaves `in_scope` as it found it.
void find_out_of_scope(const Region& region, std::vector<bool>& in_scope, std::set<Reg>& found) {
  std::vector<Reg> defined;
  const auto define = [&](const std::vector<Reg>& regs) {
    for (const Reg reg : regs) {
      in_scope[reg] = true;
      defined.push_back(reg);
    }
  };
  const auto use = [&](const std::vector<Reg>& regs) {
    for (const Reg reg : regs)
      if (!in_scope[reg]) found.insert(reg);
  };

  define(region.parameters);
  for (const Instruction& step : region.code) {
    use(step.args);
    for (const auto& inner : step.regions) find_out_of_scope(*inner, in_scope, found);
    define(step.results);
  }
  use(region.args);
  for (const Reg reg : defined) in_scope[reg] = false;
}

// The prologue's values are fixed for a launch, so they are no part of a key. The lane's number is among them: it
// picks only which scratch list is used.
void plan_memo(const Instruction& once, std::vector<bool>& in_prologue, Spreads& spreads) {
  std::set<Reg> keys;
  find_out_of_scope(*once.regions[0], in_prologue, keys);
  const auto is_uniform = [&](Reg reg) { return spreads.of[reg] <= Spread::uniform; };
  if (!std::ranges::all_of(keys, is_uniform)) return;
  spreads.memo_keys[once.label] = {keys.begin(), keys.end()};
  spreads.memo_words += 1 + keys.size() + once.results.size();
}

}  // namespace

Spreads find_spreads(const Kernel& kernel, bool dense) {
  Spreads spreads;
  Analysis(kernel, dense, spreads).run();

  std::vector<bool> in_prologue(kernel.types.size());
  for (const Instruction& step : kernel.prologue.code) in_prologue[step.results[0]] = true;
  find_out_of_scope(kernel.body, in_prologue, spreads.escaping);

  for_each_region(kernel.body, [&](const Region& region) {
    for (const Instruction& step : region.code)
      if (step.op == Op::once) plan_memo(step, in_prologue, spreads);
  });
  return spreads;
}

}  // namespace skein::ir
