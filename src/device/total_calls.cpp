// Totals of functions over a kind. gpu/totals.cpp explains how one is shared out, and queries/reductions.lua has the
// loop.
#include "device/worker.h"

namespace skein::device {
namespace {

bool is_named(const TotalName& name, int64_t label, const int64_t* keys, int32_t count) {
  bool is_same = name.label == label;
  for (int32_t i = 0; i < count; ++i) is_same = is_same && name.keys[i] == keys[i];
  return is_same;
}

// Any number of these, up to the most agents, add up with no rounding.
bool is_small_and_whole(double value) {
  constexpr double kLargest = 0x1p26;
  static_assert(kLargest * world::kMaxAgents < 0x1p53);
  return std::abs(value) <= kLargest && value == std::floor(value);
}

}  // namespace

/// A kernel calls it as each `once` block starts. The label is negative if agents cannot share the block.
SKEIN_CALL void skein_name_total(Worker* worker, int64_t label, const int64_t* keys, int32_t count) {
  worker->label = count <= TotalName::kMostKeys ? label : -1;
  worker->keys = keys;
  worker->key_count = count;
}

SKEIN_CALL int32_t skein_call_begin_total(Worker* worker, int32_t how, int32_t count, int32_t with_care) {
  worker->total = nullptr;
  if (worker->label < 0) return runtime::total::kAlone;
  for (const Total& total : worker->scene.totals) {
    if (!is_named(total.name, worker->label, worker->keys, worker->key_count)) continue;
    worker->total = &total;
    return total.state == Total::known ? runtime::total::kKnown : runtime::total::kShared;
  }

  Report& report = *worker->scene.report;
  if (is_first_to_want(report, Want::total)) {
    report.want.numbers = {how, count, with_care};
    report.want.name.label = worker->label;
    for (int32_t i = 0; i < worker->key_count; ++i) report.want.name.keys[i] = worker->keys[i];
    report.want.row = worker->row;
    report.want.rank = worker->rank;
  }
  give_up(report);
}

SKEIN_CALL int32_t skein_call_first_rank(Worker* worker) {
  const Total* total = worker->total;
  if (total == nullptr) return 0;
  return total->state == Total::shared ? worker->thread : total->rank;
}

SKEIN_CALL int32_t skein_call_rank_step(Worker* worker) {
  const Total* total = worker->total;
  if (total == nullptr) return 1;
  return total->state == Total::shared ? worker->scene.sharers : world::kMaxAgents;
}

SKEIN_CALL void skein_call_note_rank(Worker* worker, int32_t rank) { worker->rank = rank; }

SKEIN_CALL void skein_call_note_term(Worker* worker, double x, double y, double z) {
  worker->witness = worker->rank + 1;
  const std::array<double*, 3>& values = worker->scene.values;
  if (values[0] != nullptr) values[0][worker->rank] = x;
  if (values[1] != nullptr) values[1][worker->rank] = y;
  if (values[2] != nullptr) values[2][worker->rank] = z;
  worker->is_rounded |= !is_small_and_whole(x) || !is_small_and_whole(y) || !is_small_and_whole(z);
}

SKEIN_CALL void skein_call_end_share(Worker* worker, int32_t components, double x, double y, double z, double passed) {
  const int32_t shapes = components > 0 ? 1 << components : 0;
  worker->scene.shares[worker->thread] = {.total = {x, y, z},
                                          .passed = passed,
                                          .threads = 1,
                                          .shapes = shapes,
                                          .witness = worker->witness,
                                          .is_rounded = worker->is_rounded ? 1 : 0};
  skein_quit();
}

SKEIN_CALL double skein_call_known_total(Worker* worker, int32_t part) { return worker->total->answer[part]; }

}  // namespace skein::device
