#include "ir/simplify.h"

#include <algorithm>
#include <map>

#include "platform/assert.h"

namespace skein::ir {
namespace {

using End = Region::End;
using Regs = std::vector<Reg>;

bool holds_exit_to(const Instruction& step, Label label) {
  bool found = false;
  for (const auto& inner : step.regions)
    for_each_region(*inner, [&](const Region& region) { found |= region.exits_to(label); });
  return found;
}

// An `if` with no `else` and no results.
bool is_guard(const Instruction& step) {
  if (step.op != Op::if_ || !step.results.empty()) return false;
  const Region& otherwise = *step.regions[1];
  return otherwise.code.empty() && otherwise.end == End::yield;
}

// Whether every exit to the label is the region's own end, or ends a guard that does not fall through.
bool exits_only_last(const Region& region, Label label) {
  if (region.end == End::yield) return false;
  return std::ranges::all_of(region.code, [&](const Instruction& step) {
    if (!holds_exit_to(step, label)) return true;
    return is_guard(step) && exits_only_last(*step.regions[0], label);
  });
}

// Moves what follows each exiting guard into its `else`, so that exits become yields:
//   if a { exit x }  rest  exit y      becomes      r = if a { yield x } else { rest  yield y }  yield r
void yield_instead(Kernel& kernel, Region& region, Label label, const Regs& block_results) {
  const auto exits = [&](const Instruction& step) { return holds_exit_to(step, label); };
  const auto guard = std::ranges::find_if(region.code, exits);
  if (guard == region.code.end()) {
    if (region.exits_to(label)) region.end = End::yield;
    return;
  }

  SKEIN_ASSERT(is_guard(*guard));
  Region& rest = *guard->regions[1];
  rest = {.end = region.end, .args = region.args, .label = region.label, .site = region.site};
  std::move(guard + 1, region.code.end(), std::back_inserter(rest.code));
  region.code.erase(guard + 1, region.code.end());

  Instruction& choice = region.code.back();
  for (const Reg like : block_results) {
    choice.results.push_back(Reg(kernel.types.size()));
    kernel.types.push_back(kernel.types[like]);
  }
  for (const auto& side : choice.regions) yield_instead(kernel, *side, label, block_results);
  region.end = End::yield;
  region.args = choice.results;
}

bool can_be_flattened(const Instruction& step) {
  return step.op == Op::block && holds_exit_to(step, step.label) && exits_only_last(*step.regions[0], step.label);
}

void flatten_blocks(Kernel& kernel, Region& region) {
  std::vector<Instruction> code;
  for (Instruction& step : region.code) {
    for (const auto& inner : step.regions) flatten_blocks(kernel, *inner);
    if (!can_be_flattened(step)) {
      code.push_back(std::move(step));
      continue;
    }
    Region& body = *step.regions[0];
    yield_instead(kernel, body, step.label, step.results);
    SKEIN_ASSERT(body.end == End::yield && body.args.size() == step.results.size());
    std::ranges::move(body.code, std::back_inserter(code));
    for (size_t i = 0; i < step.results.size(); ++i) code.push_back({Op::copy, {step.results[i]}, {body.args[i]}});
  }
  region.code = std::move(code);
}

// Marks the values that are used, working back from all that acts, and then drops the rest.
// A loop's parameter is used only if something that is itself needed uses it, so marking repeats until nothing is new.
class Sweeper {
 public:
  explicit Sweeper(Kernel& kernel) : kernel_(kernel), used_(kernel.types.size()) {}

  void run() {
    do {
      grew_ = false;
      mark(kernel_.body, {}, {});
    } while (grew_);
    sweep(kernel_.body, {}, {});
    sweep(kernel_.prologue, {}, {});
  }

 private:
  void use(Reg reg) {
    grew_ |= !used_[reg];
    used_[reg] = true;
  }

  void use_all(const Regs& regs) {
    for (const Reg reg : regs) use(reg);
  }

  void use_where_used(const Regs& sources, const Regs& receivers) {
    SKEIN_ASSERT(sources.size() == receivers.size());
    for (size_t i = 0; i < sources.size(); ++i)
      if (used_[receivers[i]]) use(sources[i]);
  }

  // A loop counts, since it may never end.
  [[nodiscard]] bool acts(const Instruction& step) const {
    if (step.op == Op::call) return kernel_.callee(step).purity != runtime::Purity::pure;
    const Op op = step.op;
    if (op == Op::note || op == Op::pause || op == Op::later) return true;
    return op == Op::store || op == Op::put || op == Op::prefetch || op == Op::poll || op == Op::loop;
  }

  [[nodiscard]] bool is_needed(const Region& region) const {
    if (region.end != End::yield) return true;
    return std::ranges::any_of(region.code, [&](const Instruction& step) { return is_needed(step); });
  }

  [[nodiscard]] bool is_needed(const Instruction& step) const {
    if (acts(step)) return true;
    if (std::ranges::any_of(step.results, [&](Reg reg) { return used_[reg]; })) return true;
    return std::ranges::any_of(step.regions, [&](const auto& inner) { return is_needed(*inner); });
  }

  // `yielded` and `repeated` are what receives the region's arguments, if it ends in those ways.
  void mark(const Region& region, const Regs& yielded, const Regs& repeated) {
    if (region.end == End::yield) use_where_used(region.args, yielded);
    if (region.end == End::repeat) use_where_used(region.args, repeated);
    if (region.end == End::exit) use_where_used(region.args, block_results_.at(region.label));
    if (region.end == End::fail) use_all(region.args);

    for (auto step = region.code.rbegin(); step != region.code.rend(); ++step) {
      if (!is_needed(*step)) continue;
      if (step->is_block()) block_results_[step->label] = step->results;
      for (const auto& inner : step->regions) mark(*inner, step->results, inner->parameters);
      if (step->op == Op::loop) {
        use_where_used(step->args, step->regions[0]->parameters);
      } else {
        use_all(step->args);
      }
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
    if (region.end == End::exit) keep_where_used(region.args, block_results_.at(region.label));

    std::erase_if(region.code, [&](const Instruction& step) { return !is_needed(step); });
    for (Instruction& step : region.code) {
      for (const auto& inner : step.regions) sweep(*inner, step.results, inner->parameters);
      if (step.op == Op::loop) {
        Regs& parameters = step.regions[0]->parameters;
        keep_where_used(step.args, parameters);
        keep_where_used(parameters, parameters);
      }
      if (!step.regions.empty()) keep_where_used(step.results, step.results);
    }
  }

  Kernel& kernel_;
  std::vector<bool> used_;
  std::map<Label, Regs> block_results_;  // As they were before any sweeping.
  bool grew_ = false;
};

// Numbers the symbols again, in the order of their first use.
void keep_used_symbols(Region& region, const std::vector<Symbol>& all, std::map<int, int>& numbers,
                       std::vector<Symbol>& kept) {
  for (Instruction& step : region.code) {
    for (const auto& inner : step.regions) keep_used_symbols(*inner, all, numbers, kept);
    if (step.symbol < 0) continue;
    const auto [entry, is_new] = numbers.try_emplace(step.symbol, int(kept.size()));
    if (is_new) kept.push_back(all[step.symbol]);
    step.symbol = entry->second;
  }
}

}  // namespace

void simplify(Kernel& kernel) {
  flatten_blocks(kernel, kernel.body);
  Sweeper(kernel).run();

  std::map<int, int> numbers;
  std::vector<Symbol> kept;
  keep_used_symbols(kernel.body, kernel.symbols, numbers, kept);
  kernel.symbols = std::move(kept);
}

}  // namespace skein::ir
