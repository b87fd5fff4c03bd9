#include "gpu/pass.h"

#include "gpu/commit.h"
#include "gpu/totals.h"

namespace skein::gpu {
namespace {

using device::Report;

std::optional<Pass::Stuck> stuck_in(const Report& report) {
  constexpr uint64_t kLastRow = (uint64_t{1} << Report::kRowBits) - 1;
  constexpr uint64_t kLastSite = (uint64_t{1} << Report::kSiteBits) - 1;
  if (report.stuck == 0) return std::nullopt;
  return Pass::Stuck{int32_t(report.stuck & kLastSite),
                     int32_t(kLastRow - ((report.stuck >> Report::kSiteBits) & kLastRow))};
}

}  // namespace

Pass run_pass(Gpu& gpu, Program& program, const Turn& turn) {
  if (turn.arranges) gpu.indexes.arrange(*turn.kind);
  Launcher launcher(gpu, program, turn);
  const Report report = launch_until_content(gpu, launcher);
  if (gpu.runtime.halt != runtime::Halt::none) return {.end = Pass::End::halted, .stuck = stuck_in(report)};
  if (report.has_failed != 0) return {.end = Pass::End::needs_cpu};
  if (report.want.what != device::Want::nothing) return {.end = Pass::End::too_large};

  Commit commit(gpu, program, turn, report, launcher.report());
  if (!commit.run()) return {.end = Pass::End::needs_cpu};
  Pass pass{.has_changed = commit.has_changed()};
  if (report.has_value != 0) pass.value = report.value;
  if (report.ends_run != 0) gpu.runtime.last_tick = true;
  for (const int32_t site : report.warnings)
    if (site != 0) pass.warnings.push_back(site - 1);
  std::ranges::sort(pass.warnings);
  return pass;
}

}  // namespace skein::gpu
