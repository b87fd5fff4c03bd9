#include <algorithm>
#include <map>

#include "ir/kernel.h"

namespace skein::ir {
namespace {

using End = Region::End;

bool exits_to(const Instruction& step, int label) {
  bool found = false;
  for (const auto& inner : step.regions)
    for_each_region(*inner, [&](const Region& region) { found |= region.end == End::exit && region.target == label; });
  return found;
}

// Whether every exit is the region's end, or ends an `if` that has no `else` and does not fall through.
bool exits_only_last(const Region& region, int label) {
  return region.end != End::yield && std::ranges::all_of(region.code, [&](const Instruction& step) {
           if (!exits_to(step, label)) return true;
           return step.op == Op::if_ && step.regions[1]->code.empty() && step.regions[1]->end == End::yield &&
                  step.results.empty() && exits_only_last(*step.regions[0], label);
         });
}

// Moves what follows each exiting `if` into its `else`, so that exits become yields.
void yield_instead(Kernel& kernel, Region& region, int label, const std::vector<Reg>& results) {
  const auto split = std::ranges::find_if(region.code, [&](const Instruction& step) { return exits_to(step, label); });
  if (split == region.code.end()) {
    if (region.end == End::exit && region.target == label) region.end = End::yield;
    return;
  }
  Region& rest = *split->regions[1];
  rest = {.end = region.end, .target = region.target, .args = region.args};
  std::move(split + 1, region.code.end(), std::back_inserter(rest.code));
  region.code.erase(split + 1, region.code.end());
  Instruction& choice = region.code.back();
  for (const Reg like : results) {
    choice.results.push_back(Reg(kernel.types.size()));
    kernel.types.push_back(kernel.types[like]);
  }
  for (const auto& side : choice.regions) yield_instead(kernel, *side, label, results);
  region.end = End::yield;
  region.args = choice.results;
}

void flatten_blocks(Kernel& kernel, Region& region) {
  std::vector<Instruction> code;
  for (Instruction& step : region.code) {
    for (const auto& inner : step.regions) flatten_blocks(kernel, *inner);
    const int label = int(step.detail);
    if (step.op != Op::block || !exits_to(step, label) || !exits_only_last(*step.regions[0], label)) {
      code.push_back(std::move(step));
      continue;
    }
    Region& body = *step.regions[0];
    yield_instead(kernel, body, label, step.results);
    std::ranges::move(body.code, std::back_inserter(code));
    for (size_t i = 0; i < step.results.size(); ++i) code.push_back({Op::copy, {step.results[i]}, {body.args[i]}});
  }
  region.code = std::move(code);
}

class Sweeper {
 public:
  explicit Sweeper(Kernel& kernel) : used_(kernel.types.size()) {
    while (std::exchange(grew_, false)) mark(kernel.body, nullptr, nullptr);
    mark(kernel.prologue, nullptr, nullptr);
    sweep(kernel.body, {}, {});
    sweep(kernel.prologue, {}, {});
  }

 private:
  using Regs = std::vector<Reg>;

  void use(Reg reg) {
    grew_ |= !used_[reg];
    used_[reg] = true;
  }
  void use_where_used(const Regs& sources, const Regs& receivers) {
    for (size_t i = 0; i < sources.size(); ++i)
      if (used_[receivers[i]]) use(sources[i]);
  }

  [[nodiscard]] bool needed(const Instruction& step) const {
    const bool acts = step.op == Op::store || step.op == Op::poll || step.op == Op::loop ||
                      (step.op == Op::call && !step.signature.starts_with('='));
    return acts || std::ranges::any_of(step.results, [&](Reg reg) { return used_[reg]; }) ||
           std::ranges::any_of(step.regions, [&](const auto& inner) {
             return inner->end != End::yield || std::ranges::any_of(inner->code, [&](auto& s) { return needed(s); });
           });
  }

  void mark(const Region& region, const Regs* yielded, const Regs* repeated) {
    if (region.end == End::yield && yielded != nullptr) use_where_used(region.args, *yielded);
    if (region.end == End::repeat) use_where_used(region.args, *repeated);
    if (region.end == End::exit) use_where_used(region.args, block_results_[region.target]);
    if (region.end == End::fail) std::ranges::for_each(region.args, [&](Reg reg) { use(reg); });
    for (auto step = region.code.rbegin(); step != region.code.rend(); ++step) {
      if (!needed(*step)) continue;
      if (step->op == Op::block || step->op == Op::once) block_results_[int(step->detail)] = step->results;
      for (const auto& inner : step->regions)
        mark(*inner, &step->results, step->op == Op::loop ? &inner->parameters : repeated);
      if (step->op == Op::loop)
        use_where_used(step->args, step->regions[0]->parameters);
      else
        std::ranges::for_each(step->args, [&](Reg reg) { use(reg); });
    }
  }

  void keep_where_used(Regs& list, const Regs& receivers) const {
    Regs kept;
    for (size_t i = 0; i < list.size(); ++i)
      if (used_[receivers[i]]) kept.push_back(list[i]);
    list = std::move(kept);
  }

  void sweep(Region& region, const Regs& yielded, const Regs& repeated) {
    if (region.end == End::yield) keep_where_used(region.args, yielded);
    if (region.end == End::repeat) keep_where_used(region.args, repeated);
    if (region.end == End::exit) keep_where_used(region.args, block_results_[region.target]);
    std::erase_if(region.code, [&](const Instruction& step) { return !needed(step); });
    for (Instruction& step : region.code) {
      for (const auto& inner : step.regions)
        sweep(*inner, step.results, step.op == Op::loop ? inner->parameters : repeated);
      if (step.op == Op::loop) {
        keep_where_used(step.args, step.regions[0]->parameters);
        keep_where_used(step.regions[0]->parameters, step.regions[0]->parameters);
      }
      if (!step.regions.empty()) keep_where_used(step.results, step.results);
    }
  }

  std::vector<bool> used_;
  std::map<int, Regs> block_results_;
  bool grew_ = true;
};

}  // namespace

void simplify(Kernel& kernel) {
  flatten_blocks(kernel, kernel.body);
  const Sweeper swept(kernel);
}

}  // namespace skein::ir
