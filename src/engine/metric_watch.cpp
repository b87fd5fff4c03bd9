#include "engine/metric_watch.h"

#include <fmt/core.h>

namespace skein::engine {
namespace {

constexpr double kAllowanceMs = 5;
constexpr double kShareOfTime = 0.002;
// The first few may take longer, so that a slow or busy machine gives an ordinary model the same warning.
constexpr int kFirstLooks = 8;
constexpr double kFirstAllowanceMs = 100;

}  // namespace

uint64_t MetricWatch::fingerprint() {
  const Clock::time_point start = Clock::now();
  const uint64_t found = context_.script.fingerprint_of_shared_state();
  spent_ms_ += ms_since(start);
  return found;
}

// The metric's text mostly shows the very line. Where it does not, the metric's own will do.
void MetricWatch::warn() {
  warned_ = true;
  const std::optional<lower::CapturedWrite> write =
      context_.script.find_captured_write(metric_, lower::Reach::arguments);
  context_.warnings.add(write ? write->place : metric_.place,
                        fmt::format("{} changes a Lua table or variable that modules or minds can see, so taking it "
                                    "may change the run\nLet it work on a copy, or make the change in a module.",
                                    metric_.title()));
}

void MetricWatch::run(const std::function<void()>& measure) {
  const double allowance_ms = looks_ < kFirstLooks ? kFirstAllowanceMs : kAllowanceMs;
  const bool can_afford = spent_ms_ < allowance_ms + kShareOfTime * ms_since(start_);
  if (warned_ || !can_afford) {
    measure();
    return;
  }
  ++looks_;
  const uint64_t before = fingerprint();
  measure();
  if (fingerprint() != before) warn();
}

}  // namespace skein::engine
