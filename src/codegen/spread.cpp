#include "codegen/spread.h"

#include <algorithm>

namespace skein::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Reg;
using ir::Region;

// Spreads only widen, so walking until nothing changes comes to an end.
class Analysis {
 public:
  Analysis(const ir::Kernel& kernel, bool dense) : dense_(dense) {
    out.of.resize(kernel.types.size());
    while (std::exchange(changed_, false)) {
      walk(kernel.prologue);
      walk(kernel.body);
    }
  }

  Spreads out;

 private:
  void widen(Reg reg, Spread spread) {
    Spread& held = out.of[reg];
    if (spread == Spread::unknown || spread == held || held == Spread::varying) return;
    held = held == Spread::unknown ? spread : Spread::varying;
    changed_ = true;
  }

  void hand(const std::vector<Reg>& from, const std::vector<Reg>& to, bool masked) {
    for (size_t i = 0; i < from.size(); ++i) widen(to[i], masked ? Spread::varying : out.of[from[i]]);
  }

  [[nodiscard]] bool splits_lanes(const Instruction& step) const {
    if (step.op == Op::if_) return out.of[step.args[0]] == Spread::varying;
    return step.op != Op::loop && out.divergent.contains(int(step.detail));
  }

  [[nodiscard]] Spread computed(const Instruction& step) const {
    const auto count = [&](Spread spread) {
      return std::ranges::count(step.args, spread, [&](Reg r) { return out.of[r]; });
    };
    if (step.op == Op::undefined) return Spread::unknown;
    if (step.op == Op::copy) return out.of[step.args[0]];
    if (step.op == Op::row) return dense_ ? Spread::consecutive : Spread::varying;
    if (step.op == Op::lane) return Spread::varying;
    if (step.op == Op::everyone || step.signature.starts_with('*')) return Spread::uniform;
    if (count(Spread::varying) > 0 || (step.op == Op::call && !step.signature.starts_with('='))) return Spread::varying;
    if (count(Spread::consecutive) == 0) return Spread::uniform;
    const bool shifted = step.op == Op::add || (step.op == Op::subtract && out.of[step.args[0]] == Spread::consecutive);
    return shifted && count(Spread::consecutive) == 1 ? Spread::consecutive : Spread::varying;
  }

  void leave(const Region& region) {
    bool masked = false;
    for (auto outer = open_.rbegin(); outer != open_.rend(); ++outer) {
      const Instruction& step = **outer;
      masked |= splits_lanes(step);
      if ((step.op != Op::block && step.op != Op::once) || step.detail != region.target) continue;
      if (masked) changed_ |= out.divergent.insert(region.target).second;
      return hand(region.args, step.results, masked);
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

  // A result that only one side gives needs no blending.
  void merge(const Instruction& choice) {
    for (size_t i = 0; i < choice.results.size(); ++i) {
      int givers = 0;
      for (const auto& side : choice.regions) {
        if (side->end != Region::End::yield || out.of[side->args[i]] == Spread::unknown) continue;
        widen(choice.results[i], ++givers == 2 && splits_lanes(choice) ? Spread::varying : out.of[side->args[i]]);
      }
    }
  }

  bool dense_;
  bool changed_ = true;
  std::vector<const Instruction*> open_;
};

void find_escaping(const Region& region, std::vector<bool>& in_scope, std::set<Reg>& escaping) {
  std::vector<Reg> defined = region.parameters;
  const auto use = [&](const std::vector<Reg>& regs) {
    for (const Reg reg : regs)
      if (!in_scope[reg]) escaping.insert(reg);
  };
  for (const Reg reg : defined) in_scope[reg] = true;
  for (const Instruction& step : region.code) {
    use(step.args);
    for (const auto& inner : step.regions) find_escaping(*inner, in_scope, escaping);
    for (const Reg reg : step.results) in_scope[reg] = true, defined.push_back(reg);
  }
  use(region.args);
  for (const Reg reg : defined) in_scope[reg] = false;
}

}  // namespace

Spreads find_spreads(const ir::Kernel& kernel, bool dense) {
  Spreads spreads = Analysis(kernel, dense).out;
  std::vector<bool> global(kernel.types.size());
  for (const Instruction& step : kernel.prologue.code) global[step.results[0]] = step.op != Op::lane;
  std::vector<bool> in_scope = global;
  find_escaping(kernel.body, in_scope, spreads.escaping);

  const auto is_uniform = [&](Reg reg) { return spreads.of[reg] <= Spread::uniform; };
  ir::for_each_region(kernel.body, [&](const Region& region) {
    for (const Instruction& step : region.code) {
      if (step.op != Op::once) continue;
      std::set<Reg> outside;
      find_escaping(*step.regions[0], global, outside);
      // Each lane's number picks only which scratch list it uses.
      for (const Instruction& early : kernel.prologue.code) outside.erase(early.results[0]);
      if (!std::ranges::all_of(outside, is_uniform)) continue;
      spreads.memo_keys[int(step.detail)] = {outside.begin(), outside.end()};
      spreads.memo_words += 1 + outside.size() + step.results.size();
    }
  });
  return spreads;
}

}  // namespace skein::codegen
