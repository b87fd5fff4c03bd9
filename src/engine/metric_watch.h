#pragma once

#include <functional>

#include "engine/context.h"

namespace skein::engine {

/// Warns if a metric that runs on LuaJIT changes a variable or a table that modules or minds can reach, since taking
/// the metric then changes the run. It compares a fingerprint of those before and after.
/// That takes time in proportion to their size, so it looks at every run only until it has spent a small allowance,
/// and after that for a small share of the time. Whether it looks changes no result.
class MetricWatch {
 public:
  MetricWatch(Context& context, const script::RuleInfo& metric) : context_(context), metric_(metric) {}

  void run(const std::function<void()>& measure);

 private:
  [[nodiscard]] uint64_t fingerprint();
  void warn();

  Context& context_;
  const script::RuleInfo& metric_;
  const Clock::time_point start_ = Clock::now();
  double spent_ms_ = 0;
  int64_t looks_ = 0;
  bool warned_ = false;
};

}  // namespace skein::engine
