// How a thread runs a rule's kernel for one agent, and the intrinsics of runtime/rule_calls.cpp.
#include <bit>

#include "device/worker.h"
#include "kernels/launch.h"

/// The kernel, which is a kernels::Entry.
extern "C" int64_t skein_rule(skein::kernels::Launch* launch, int64_t begin, int64_t end);

namespace skein::device {
namespace {

// Agents that start after the run has been told to stop leave at once, so whoever has looped longest is to blame.
void note_stuck(Report& report, int32_t row, uint32_t polls, int64_t site) {
  constexpr uint64_t kLastRow = (uint64_t{1} << Report::kRowBits) - 1;
  const uint64_t length = std::bit_width(polls);
  const uint64_t who = (length << Report::kRowBits) | (kLastRow - row);
  raise_atomically(report.stuck, (who << Report::kSiteBits) | uint64_t(site));
}

[[gnu::always_inline]] inline void take_turn(const RuleLaunch& given, const uint64_t* words, int64_t thread) {
  const Scene& scene = given.scene;
  const int32_t row = given.first_row + (scene.sharers > 0 ? 0 : int32_t(thread));
  if (given.stagger > 1 && (given.tick + int64_t(given.ids[row])) % given.stagger != 0) return;

  Worker worker{.scene = scene, .thread = int32_t(thread), .row = row};
  kernels::Launch launch{.worker = &worker, .symbols = reinterpret_cast<const void* const*>(words), .key = given.key};
  if (skein_rule(&launch, row, int64_t{row} + 1) > row) return;
  if (launch.stopped_at == kernels::Launch::kNone) leave_to_cpu(*scene.report);
  note_stuck(*scene.report, row, worker.polls, launch.failed_site);
}

}  // namespace

[[gnu::always_inline]] inline void RunRule::run(int64_t thread) const { take_turn(launch, words.data(), thread); }
SKEIN_STEP(RunRule)

[[gnu::always_inline]] inline void RunWideRule::run(int64_t thread) const { take_turn(launch, words, thread); }
SKEIN_STEP(RunWideRule)

// Millions of threads that all read one word would queue for it. So a short turn never does, and a long one seldom.
SKEIN_CALL int32_t skein_must_stop(Worker* worker) {
  constexpr uint32_t kFirstLook = 4;
  constexpr uint32_t kPollsALook = 16;
  ++worker->polls;
  return worker->polls % kPollsALook == kFirstLook && is_set(worker->scene.report->must_stop) ? 1 : 0;
}

SKEIN_CALL void skein_call_give(Worker* worker, double result) {
  worker->scene.report->has_value = 1;
  worker->scene.report->value = result;
}

SKEIN_CALL void skein_call_note_warning(Worker* worker, int32_t site) {
  Report& report = *worker->scene.report;
  for (int32_t& noted : report.warnings) {
    const int32_t was = noted != 0 ? noted : swap_if(noted, 0, site + 1);
    if (was == 0 || was == site + 1) return;
  }
  leave_to_cpu(report);
}

SKEIN_CALL void skein_call_hand_over(Worker* worker, int32_t /*row*/, int32_t /*site*/) {
  leave_to_cpu(*worker->scene.report);
}

SKEIN_CALL void skein_call_stop(Worker* worker) { set(worker->scene.report->ends_run); }

}  // namespace skein::device
