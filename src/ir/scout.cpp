// A scout is a copy of its kernel without what acts, and with a prefetch before each load that differs between lanes.
// Simplifying then drops all that no prefetch depends on. Every check and every branch is kept that leads to one, so a
// scout loads only what its kernel would.
#include "ir/scout.h"

#include <algorithm>

#include "ir/simplify.h"
#include "ir/spread.h"

namespace skein::ir {
namespace {

using runtime::BufferName;

// These only add to the worker's log, and give a positive number if they could.
bool only_logs(const runtime::Intrinsic& callee) { return callee.name == "effects" || callee.name == "stage_birth"; }

class Copier {
 public:
  Copier(const Kernel& kernel, bool dense) : kernel_(kernel), spreads_(find_spreads(kernel, dense)) {}

  std::optional<Kernel> run() {
    Kernel scout{.types = kernel_.types, .symbols = kernel_.symbols, .buffers_stay = kernel_.buffers_stay};
    scout.prologue = copy(kernel_.prologue);
    scout.prologue.code.push_back({.op = Op::constant, .results = {one_}, .bits = 1});
    scout.types.push_back(Type::i64);
    scout.body = copy(kernel_.body);
    if (must_act_) return std::nullopt;
    return scout;
  }

 private:
  Region copy(const Region& from) {
    Region to{
        .parameters = from.parameters, .end = from.end, .args = from.args, .label = from.label, .site = from.site};
    for (const Instruction& step : from.code) {
      if (step.op == Op::store) continue;
      if (step.op == Op::call && kernel_.callee(step).purity != runtime::Purity::pure) {
        stand_in_for(step, to);
        continue;
      }
      if (step.op == Op::load) announce(step, to);
      to.code.push_back(copy(step));
    }
    return to;
  }

  Instruction copy(const Instruction& from) {
    Instruction to{from.op,     from.results, from.args,  {},         from.bits, from.input,
                   from.symbol, from.site,    from.point, from.label, from.rare, from.large};
    for (const auto& inner : from.regions) to.regions.push_back(std::make_unique<Region>(copy(*inner)));
    return to;
  }

  void stand_in_for(const Instruction& call, Region& to) {
    if (call.results.empty()) return;
    must_act_ |= !only_logs(kernel_.callee(call));
    to.code.push_back({Op::copy, call.results, {one_}});
  }

  void announce(const Instruction& load, Region& to) {
    const auto* buffer = std::get_if<BufferName>(&kernel_.symbols[load.symbol]);
    if (buffer == nullptr) return;
    must_act_ |= buffer->part == BufferName::Part::next;  // The agent reads back what it has stored.
    if (spreads_.of[load.args[0]] != Spread::varying) return;
    to.code.push_back({.op = Op::prefetch, .args = load.args, .symbol = load.symbol});
  }

  const Kernel& kernel_;
  const Spreads spreads_;
  const Reg one_ = Reg(kernel_.types.size());
  bool must_act_ = false;
};

// Drops each prefetch whose load the scout turns out to make itself.
void drop_needless_prefetches(Region& region) {
  std::vector<Instruction> kept;
  for (Instruction& step : region.code) {
    for (const auto& inner : step.regions) drop_needless_prefetches(*inner);
    const bool follows_prefetch = step.op == Op::load && !kept.empty() && kept.back().op == Op::prefetch;
    if (follows_prefetch && kept.back().symbol == step.symbol && kept.back().args == step.args) kept.pop_back();
    kept.push_back(std::move(step));
  }
  region.code = std::move(kept);
}

bool holds(const Kernel& kernel, Op op) {
  bool found = false;
  for_each_region(kernel.body, [&](const Region& region) {
    found |= std::ranges::find(region.code, op, &Instruction::op) != region.code.end();
  });
  return found;
}

}  // namespace

std::optional<Kernel> make_scout(const Kernel& kernel, bool dense) {
  std::optional<Kernel> scout = Copier(kernel, dense).run();
  if (!scout) return std::nullopt;
  simplify(*scout);
  drop_needless_prefetches(scout->body);
  // A `once` holds a total over a kind, which is too much to work out twice.
  if (!holds(*scout, Op::prefetch) || holds(*scout, Op::once)) return std::nullopt;
  return scout;
}

}  // namespace skein::ir
