#include "engine/rule.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/random.h"
#include "base/timeline.h"
#include "engine/minds.h"
#include "engine/stability.h"
#include "platform/assert.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

constexpr int kMaxPasses = 100'000;

// NaNs differ in their bits, and only one may be seen.
std::optional<double> metric_value(std::optional<double> given) { return given && std::isnan(*given) ? NAN : given; }

std::optional<double> metric_value(const Outcome& outcome) {
  if (outcome.results.empty()) return std::nullopt;
  return metric_value(outcome.results[0]);
}

}  // namespace

Rule::Rule(Context& context, RuleInfo given, AccessCheck check)
    : info(std::move(given)),
      context_(context),
      name_hash_(hash_text(info.luck_name())),
      analysis_(context, info, std::move(check)),
      chooser_(info, context.kind_of(info), context.world().stop),
      lua_(context, info),
      commit_(context, info) {}

template <class Work>
void Rule::naming_faults(Work work) {
  try {
    try {
      work();
    } catch (const std::bad_alloc&) {
      throw Fault("there is not enough memory to go on");
    } catch (const world::Stopped&) {
      throw Fault(context_.halt_cause());
    }
  } catch (Fault& fault) {
    fault.rule = fault.rule.empty() ? info.title() : fault.rule + ", after " + info.title();
    if (fault.place.file.empty()) fault.place = info.place;
    throw;
  }
}

void Rule::analyse_after_loading() {
  naming_faults([&] { analysis_.begin(); });
}

void Rule::prepare() {
  naming_faults([&] { analysis_.update(total_ms); });
}

Executor& Rule::choose_executor() {
  if (analysis_.is_compiled()) return *analysis_.kernel();
  return lua_;
}

// The kernel has stopped at the first of `left`, in a pass where agents take turns. LuaJIT gives that agent its turn,
// and the kernel goes on. Each change costs as much as many turns, so the sooner the kernel stops again, the more
// LuaJIT takes next time; so too the more that the kernel had to read again. Gives those whom LuaJIT must still run.
Rows Rule::alternate(int64_t key, Rows left, Outcome& compiled) {
  constexpr size_t kTurnsWorthChanging = 32;
  constexpr size_t kValuesReadInATurn = 2;
  CompiledRule& kernel = *analysis_.kernel();
  const auto after = [](Rows rows, size_t count) { return Rows{rows.list + count, rows.count - count}; };
  for (size_t stretch = 1; stretch < left.count && !kernel.is_outgrown();) {
    lua_.run_between(key, {left.list, stretch});
    left = after(left, stretch);
    if (!kernel.refresh()) break;

    compiled = kernel.run(key, left);
    const size_t ran = left.count - (compiled.left ? compiled.left->count : 0);
    left = after(left, ran);
    stretch = ran < kTurnsWorthChanging ? 2 * stretch : (stretch + 1) / 2;
    stretch = std::max(stretch, kernel.lowered().captures->values_read() / kValuesReadInATurn);
  }
  return left;
}

int64_t Rule::key_of(int pass) const { return rule_key(context_.options.seed, name_hash_, context_.tick(), pass); }

std::optional<bool> Rule::try_on_gpu(int pass) {
  GpuRule* const gpu_rule = analysis_.gpu_rule();
  if (gpu_rule == nullptr || gpu_rule->where() == GpuRule::Where::cpu) return std::nullopt;
  if (gpu_rule->where() == GpuRule::Where::between) {
    value = metric_value(run_between(context_, *analysis_.kernel(), key_of(pass)));
    context_.stop_if_halted();
    return false;
  }
  const std::optional<GpuRule::Result> result =
      gpu_rule->run(key_of(pass), analysis_.arranges(), info.passes == RuleInfo::kUntilStable);
  if (!result) return std::nullopt;
  value = metric_value(result->value);
  return result->has_changed;
}

void Rule::prepare_cpu() {
  if (!context_.gpu) return;
  analysis_.generate();
  for (const int resource : with_whole_kinds(context_.world(), analysis_.access()).reads) context_.bring_home(resource);
}

void Rule::run_pass(int pass) {
  const int64_t key = key_of(pass);
  Executor& executor = choose_executor();
  if (analysis_.is_compiled() && analysis_.arranges()) {
    const Timeline::Span span("sorting into the grid");
    context_.runtime.indexes[info.kind].arrange();
  }
  const Rows rows = chooser_.choose(context_.tick(), key, executor.needs_id_order());

  // LuaJIT takes up whoever the executor leaves.
  std::array<Outcome, 2> outcomes{executor.run(key, rows)};
  std::optional<Rows> left = outcomes[0].left;
  if (left) {
    SKEIN_ASSERT(analysis_.needs_lua());
    // Minds hear of a kernel's deaths and orders only at its end.
    if (!info.all_at_once() && !analysis_.concerns_minds()) left = alternate(key, *left, outcomes[0]);
    outcomes[1] = lua_.run(key, *left);
    analysis_.warn_of_hand_over();
  }
  const std::span<const Outcome> done(outcomes.data(), left ? 2 : 1);
  context_.stop_if_halted();

  // What LuaJIT touches is known only now that it has run.
  const Outcome& last = done.back();
  bool for_minds = analysis_.concerns_minds();
  if (last.executor == &lua_) {
    analysis_.check_afterwards(last.touches);
    for_minds = for_minds || concerns_minds(context_, last.touches);
  }
  commit_.run(key, done, for_minds);
  if (info.role == RuleInfo::Role::metric) value = metric_value(last);
}

void Rule::run_until_stable() {
  const bool writes_are_known = analysis_.knows_all_touches();
  Stability stability(context_.world(), writes_are_known ? &analysis_.access().writes : nullptr);
  for (int pass = 0;; ++pass) {
    // Only the CPU can say what still changes.
    const std::optional<bool> changed_on_gpu = pass + 1 < kMaxPasses ? try_on_gpu(pass) : std::nullopt;
    if (changed_on_gpu == false) return;
    if (changed_on_gpu == true) continue;

    prepare_cpu();
    stability.remember();
    run_pass(pass);
    const std::optional<Stability::Change> change = stability.first_change();
    if (!change) return;
    if (pass + 1 < kMaxPasses) continue;

    Fault fault(
        fmt::format("{} is not stable after {} passes: {} still changes", info.title(), kMaxPasses, change->what));
    fault.agent = change->agent;
    throw fault;
  }
}

void Rule::run() {
  const Timeline::Span span(info.role == RuleInfo::Role::setup ? std::string_view("setup") : info.name);
  const Clock::time_point start = Clock::now();
  naming_faults([&] {
    if (info.passes == RuleInfo::kUntilStable) {
      run_until_stable();
    } else {
      for (int pass = 0; pass < info.passes; ++pass) {
        if (try_on_gpu(pass).has_value()) continue;
        prepare_cpu();
        run_pass(pass);
      }
    }
  });
  last_ms = ms_since(start);
  total_ms += last_ms;
}

}  // namespace skein::engine
