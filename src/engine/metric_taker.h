#pragma once

#include <optional>

#include "engine/plan.h"

namespace skein::engine {

/// Says which metrics a tick takes, and leaves the others blank.
/// Order:    those that are due, as declared; then, in a run's last tick, the rest. So what the first give does not
///           depend on whether the run goes on.
/// Lifetime: the context and the plan outlive it.
class MetricTaker {
 public:
  MetricTaker(Context& context, Plan& metrics) : context_(context), metrics_(metrics) {}

  /// Ends setup, and each tick. If the model has called `sk.stop`, it takes the rest too.
  void take_due();
  /// Whether `take_rest` has anything to do in this tick.
  [[nodiscard]] bool has_rest() const;
  /// For a tick that turns out to be the run's last.
  void take_rest();

  /// Before `last_tick`, it passes over each metric that the compiler shows to change nothing.
  void spare_until(int64_t last_tick) { wanted_from_ = last_tick; }
  /// Whether the model has wanted a metric after all: it has asked for one by its key, or a metric has ended the run.
  [[nodiscard]] bool spared_too_much() const { return has_spared_ && (context_.reads_metrics || stopped_by_metric_); }
  [[nodiscard]] bool has_taken_rest() const { return rest_taken_at_ == context_.tick(); }
  /// For a run that has just been restored.
  void go_on_from(bool has_taken_rest) {
    rest_taken_at_ = has_taken_rest ? std::optional(context_.tick()) : std::nullopt;
  }
  /// For a new run of the same model.
  void start_over();

 private:
  [[nodiscard]] bool can_spare(Rule& metric) const;

  Context& context_;
  Plan& metrics_;
  std::optional<int64_t> rest_taken_at_;
  int64_t wanted_from_ = 0;
  bool has_spared_ = false;
  bool stopped_by_metric_ = false;  ///< In this run or an earlier one.
};

}  // namespace skein::engine
