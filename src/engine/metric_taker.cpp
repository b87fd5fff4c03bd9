#include "engine/metric_taker.h"

#include <algorithm>

namespace skein::engine {
namespace {

bool may_stop_the_run(const ir::Kernel& kernel) {
  const ir::Symbol stop = &runtime::intrinsic_named("stop");
  return std::ranges::find(kernel.symbols, stop) != kernel.symbols.end();
}

}  // namespace

// What the compiler can follow to its end changes nothing in Lua, and no metric can change the world.
bool MetricTaker::can_spare(Rule& metric) const {
  const bool is_wanted = context_.tick() >= wanted_from_ || context_.runtime.last_tick;
  if (is_wanted || context_.reads_metrics || stopped_by_metric_) return false;
  metric.prepare();
  const CompiledRule* kernel = metric.analysis().kernel();
  return kernel != nullptr && !kernel->may_hand_over() && !may_stop_the_run(kernel->lowered().kernel);
}

void MetricTaker::take_due() {
  const bool was_stopped = context_.runtime.last_tick;
  metrics_.run_those([this](Rule& metric) {
    const bool is_spared = metric.is_due() && can_spare(metric);
    has_spared_ = has_spared_ || is_spared;
    const bool is_taken = metric.is_due() && !is_spared;
    if (!is_taken) metric.value.reset();
    return is_taken;
  });
  if (!context_.runtime.last_tick) return;

  stopped_by_metric_ = stopped_by_metric_ || !was_stopped;
  take_rest();
}

bool MetricTaker::has_rest() const {
  return rest_taken_at_ != context_.tick() && !std::ranges::all_of(metrics_.rules(), &Rule::is_due);
}

void MetricTaker::take_rest() {
  if (!has_rest()) return;
  rest_taken_at_ = context_.tick();
  metrics_.run_those([](Rule& metric) { return !metric.is_due(); });
}

void MetricTaker::start_over() {
  rest_taken_at_.reset();
  wanted_from_ = 0;
  has_spared_ = false;
}

}  // namespace skein::engine
