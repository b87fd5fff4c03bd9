// What any running rule may ask for, or tell the engine, whatever the world holds.
#include <algorithm>

#include "base/random.h"
#include "runtime/calls.h"

namespace skein::runtime {
namespace {

// Adds to the results of the running function, such as a metric's value.
void give(Worker* worker, double result) noexcept {
  guarded(worker, [&] { worker->results.push_back(result); });
}

void note_warning(Worker* worker, int site) noexcept {
  std::vector<int32_t>& sites = worker->warning_sites;
  if (std::ranges::find(sites, site) == sites.end()) guarded(worker, [&] { sites.push_back(site); });
}

void hand_over(Worker* worker, int row, int site) noexcept {
  note_warning(worker, site);
  guarded(worker, [&] { worker->handed_over.push_back(row); });
}

int halted(Worker* worker) noexcept { return worker->runtime.halt != Halt::none ? 1 : 0; }

void stop(Worker* worker) noexcept { worker->runtime.last_tick = true; }

double draw_number(Worker* /*worker*/, double key, double who, double n) noexcept {
  return draw(int64_t(key), int64_t(who), int64_t(n));
}

double setup_draws(Worker* worker) noexcept { return worker->runtime.setup_draws; }

void keep_setup_draws(Worker* worker, double count) noexcept { worker->runtime.setup_draws = count; }

}  // namespace

std::vector<Intrinsic> rule_intrinsics() {
  return {
      intrinsic("give", give),
      intrinsic("note_warning", note_warning),
      intrinsic("hand_over", hand_over),
      intrinsic("halted", halted),
      intrinsic("stop", stop),
      intrinsic("draw", draw_number, Purity::pure),
      intrinsic("setup_draws", setup_draws, Purity::pure),
      intrinsic("keep_setup_draws", keep_setup_draws),
  };
}

}  // namespace skein::runtime
