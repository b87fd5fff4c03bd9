// The part of a Simulation that finds the kernels which a pack should have, beyond those that its run has come to.
#include "engine/minds.h"
#include "engine/simulation_state.h"
#include "ir/scout.h"

namespace skein::engine {
namespace {

// One function that may need a kernel.
class Candidate {
 public:
  Candidate(lower::Request request, kernels::Target target) : request_(std::move(request)), target_(target) {}

  // It shows nothing new if all that it has captured still fits.
  void show(const Options& options) {
    if (lowered_ && lowered_->captures->refresh()) return;
    lowered_ = show(request_, options);
    if (!lowered_ || request_.is_mind || !lowered_->has_site(lower::Site::Kind::outgrown)) return;
    lower::Request grown = request_;
    grown.arrays_grow = true;
    std::ignore = show(grown, options);
  }

 private:
  // What cannot be compiled, or is a mistake, is so in a run too, and is reported there.
  [[nodiscard]] std::optional<lower::Lowered> show(const lower::Request& request, const Options& options) const {
    std::optional<lower::Lowered> lowered;
    try {
      lowered = lower::lower(request);
    } catch (const lower::NotCompiled&) {
      return std::nullopt;
    } catch (const Fault&) {
      return std::nullopt;
    }
    options.on_kernel(lowered->kernel, target_);
    if (!request.all_at_once || request.is_mind) return lowered;
    if (const std::optional<ir::Kernel> scout = ir::make_scout(lowered->kernel, target_.dense))
      options.on_kernel(*scout, target_);
    return lowered;
  }

  lower::Request request_;
  kernels::Target target_;
  std::optional<lower::Lowered> lowered_;
};

// A host may give an order any plain value. Tables are known only from a run.
std::vector<minds::Variant> variants_of(int32_t code, const world::World& world) {
  using Sort = minds::Argument::Sort;
  if (code == minds::kIdle) return {{}};
  std::vector<minds::Variant> variants;
  for (const Sort sort : {Sort::nil, Sort::boolean, Sort::number, Sort::vec2, Sort::vec3, Sort::text})
    variants.push_back({code, sort});
  for (const auto& kind : world.kinds) {
    const bool has_agents = kind->info.role != protocol::Role::log && kind->info.role != protocol::Role::globals;
    if (has_agents) variants.push_back({code, Sort::agent, kind->index});
  }
  return variants;
}

std::vector<Candidate> candidates_of(Context& context, const std::deque<Rule>& rules) {
  std::vector<Candidate> candidates;
  for (const Rule& rule : rules) {
    if (rule.info.compiled == false) continue;
    candidates.emplace_back(context.script.request(rule.info), target_of(rule.info, context.options.lanes));
  }
  const MindCompiler& compiler = context.minds->compiler;
  for (const script::MindInfo& mind : compiler.infos()) {
    if (mind.compiled == false) continue;
    for (const int32_t code : compiler.codes_of(mind.kind)) {
      for (const minds::Variant& variant : variants_of(code, context.world()))
        candidates.emplace_back(context.script.request(mind.kind, variant), kTargetOfMinds);
    }
  }
  return candidates;
}

}  // namespace

void Simulation::show_kernels(std::span<const Branch> branches) {
  State& state = *state_;
  state.tidy();
  std::vector<Candidate> candidates = candidates_of(state.context, state.rules);
  for (const Branch& each : branches) {
    branch(each);
    for (Candidate& candidate : candidates) state.work([&] { candidate.show(state.context.options); });
  }
}

}  // namespace skein::engine
