#include "engine/gpu_rule.h"

#include <fmt/core.h>

#include "engine/minds.h"
#include "gpu/pass.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

bool reads_only_totals(const CompiledRule& kernel) {
  using Part = runtime::BufferName::Part;
  const auto needs_no_column = [](const ir::Symbol& symbol) {
    if (const auto* buffer = std::get_if<runtime::BufferName>(&symbol))
      return buffer->part == Part::state || buffer->part == Part::tick;
    const auto* intrinsic = std::get_if<const runtime::Intrinsic*>(&symbol);
    if (intrinsic == nullptr) return true;
    const std::string_view name = (*intrinsic)->name;
    return name == "reduce" || name == "give" || name == "stop" || name == "note_warning";
  };
  return !kernel.may_hand_over() && std::ranges::all_of(kernel.lowered().kernel.symbols, needs_no_column);
}

// Null if the rule's manner lets it run on a GPU.
const char* manner_in_the_way(Context& context, const RuleInfo& rule, const CompiledRule* kernel) {
  if (rule.role != RuleInfo::Role::metric && rule.kind < 0) return "it runs once, not for each agent";
  if (rule.turns != RuleInfo::Turns::none) return "its agents take turns";
  if (kernel == nullptr) return "it is not compiled";
  if (concerns_minds(context, kernel->touches())) return "minds must hear of what it does";
  return nullptr;
}

}  // namespace

GpuRule::GpuRule(Context& context, const RuleInfo& rule, const CompiledRule* kernel, const lower::Request& request)
    : context_(context), rule_(rule) {
  if (const char* reason = manner_in_the_way(context, rule, kernel)) {
    obstacle_.reason = reason;
    return;
  }
  if (rule.role == RuleInfo::Role::metric && reads_only_totals(*kernel)) {
    where_ = Where::between;
    return;
  }
  try {
    program_ = std::make_unique<gpu::Program>(request);
    where_ = Where::gpu;
  } catch (const lower::NotCompiled& obstacle) {
    obstacle_ = obstacle;
  } catch (const Fault& fault) {
    obstacle_ = {"it would fail here: " + fault.cause.substr(0, fault.cause.find('\n')), fault.place};
  }
}

GpuRule::~GpuRule() = default;

bool GpuRule::refresh() { return program_ == nullptr || program_->refresh(); }

bool GpuRule::load() {
  if (program_ == nullptr || program_->function() != nullptr) return false;
  program_->load(*context_.gpu);
  return true;
}

std::optional<GpuRule::Result> GpuRule::run(int64_t key, bool arranges, bool looks_for_change) {
  using End = gpu::Pass::End;
  const gpu::Turn turn{.kind = context_.kind_of(rule_),
                       .key = key,
                       .stagger = rule_.stagger ? rule_.every : 1,
                       .arranges = arranges,
                       .looks_for_change = looks_for_change};
  context_.stop_if_halted();
  const gpu::Pass pass = gpu::run_pass(*context_.gpu, *program_, turn);
  const std::vector<lower::Site>& sites = program_->lowered().sites;
  if (pass.end == End::halted) {
    Fault fault(context_.halt_cause());
    if (pass.stuck) fault.place = sites[pass.stuck->site].place;
    if (pass.stuck && turn.kind != nullptr) {
      context_.bring_home(turn.kind->resource);
      fault.agent = agent_name(*turn.kind, turn.kind->id(pass.stuck->row));
    }
    throw fault;
  }

  fell_back_ = pass.end != End::done;
  if (pass.end == End::too_large) {
    context_.warnings.add(rule_.place, fmt::format("{} ran on the CPU: it has more lists, effects, births or different "
                                                   "totals than it is given room for on the GPU",
                                                   rule_.title()));
  }
  if (fell_back_) return std::nullopt;
  for (const int32_t site : pass.warnings) context_.warnings.add(sites[site].place, sites[site].pieces.front().text);
  return Result{pass.value, pass.has_changed};
}

// An intrinsic cannot throw, so a failure waits until the kernel has returned.
Outcome run_between(Context& context, CompiledRule& kernel, int64_t key) {
  std::exception_ptr failure;
  context.runtime.reduce_elsewhere = [&](int resource, int component, int reduction) {
    try {
      return context.gpu->field_totals.of({resource, component, reduction}, true);
    } catch (const std::exception&) {
      failure = std::current_exception();
      return 0.0;
    }
  };
  Outcome outcome;
  try {
    outcome = kernel.run(key, {});
  } catch (const std::exception&) {
    if (!failure) failure = std::current_exception();
  }
  context.runtime.reduce_elsewhere = nullptr;
  if (failure) std::rethrow_exception(failure);
  return outcome;
}

schedule::Access with_whole_kinds(const world::World& world, schedule::Access access) {
  access.reads.insert(access.writes.begin(), access.writes.end());
  for (const auto& kind : world.kinds) {
    const bool rows_change = access.writes.contains(kind->resource);
    if (!access.everything && !rows_change) continue;
    access.reads.insert(kind->resource);
    for (const world::Field& field : kind->fields) {
      access.reads.insert(field.resource);
      if (rows_change) access.writes.insert(field.resource);
    }
  }
  return access;
}

}  // namespace skein::engine
