#include "engine/step_runner.h"

#include <algorithm>

namespace skein::engine {

void take_mistake(Context& context, const Mistake& mistake) {
  const lower::Site& site = mistake.kernel->lowered.sites[mistake.site];
  const bool is_fault = site.kind == lower::Site::Kind::fault;
  const std::string cause = is_fault ? site.message(mistake.values, context.world().strings) : context.halt_cause();
  const minds::Minds& minds = context.runtime.minds;
  if (minds.survives(mistake.culprit) && context.runtime.halt == runtime::Halt::none)
    return context.script.survive(mistake.culprit, cause, site.place);

  Fault fault(cause, site.place);
  fault.agent = agent_name(*context.world().kinds[mistake.culprit.kind], mistake.culprit.id);
  fault.rule = minds.title_of(mistake.culprit);
  fault.traceback = lower::traceback_text(site.trace);
  throw fault;
}

void StepRunner::bind(const CompiledMinds& kernel) {
  bound_ = &kernel;
  minds::Turn& turn = *worker.turn;
  turn.first_point = kernel.program->first_point;
  if (turn.spilled.size() <= kernel.lowered.longest_frame) turn.spilled.resize(kernel.lowered.longest_frame + 1);
  launch_.worker = &worker;
  launch_.symbols = kernel.symbols.data();
  launch_.inputs = kernel.lowered.captures->inputs();
  launch_.stop = &worker.runtime.halt;
  launch_.turn = reinterpret_cast<double*>(&turn.words);
  launch_.spilled = turn.spilled.data();
  if (kernel.code.memo_words > 0)
    launch_.memo = memos_.try_emplace(&kernel, kernel.code.memo_words).first->second.data();
}

void StepRunner::forget_totals() {
  for (auto& [kernel, memo] : memos_) std::ranges::fill(memo, 0);
}

void StepRunner::note_keeper() { keepers_.emplace_back(worker.turn->who(), std::exchange(worker.kept_growth, {})); }

void StepRunner::collect_garbage() {
  for (const auto& [who, growth] : keepers_) worker.runtime.kept.collect(worker.runtime.minds, who, growth);
  keepers_.clear();
}

void StepRunner::keep_warnings() {
  for (const int32_t number : worker.warning_sites) {
    const lower::Site* site = &bound_->lowered.sites[number];
    if (std::ranges::find(warnings_, site) == warnings_.end()) warnings_.push_back(site);
  }
  worker.warning_sites.clear();
}

void StepRunner::give_warnings(Warnings& warnings) {
  for (const lower::Site* site : warnings_) warnings.add(site->place, site->pieces.front().text);
  warnings_.clear();
}

}  // namespace skein::engine
