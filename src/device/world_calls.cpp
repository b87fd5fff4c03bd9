// Effects, births, members, sight and totals of fields. All threads add to one log, in any order. One thread's
// records lie in the order of its calls, which is all that the host needs to put them in the order of their sources.
#include "device/worker.h"
#include "space/sight.h"

namespace skein::device {
namespace {

[[gnu::always_inline]] inline void mark_dead(const Scene& scene, int32_t resource, int32_t row) {
  for (const Grave& grave : scene.graves)
    if (grave.resource == resource) grave.dead[row] = world::kDying;
  if (scene.report->any_died == 0) set(scene.report->any_died);
}

}  // namespace

// A kernel here has one lane.
SKEIN_CALL int32_t skein_call_effects(Worker* worker, int32_t op, const double* resource, int32_t component,
                                      const double* place, const double* value, const double* source,
                                      const double* /*site*/, uint32_t /*lanes*/) {
  const Scene& scene = worker->scene;
  ++worker->effects;
  if (worker->effects > world::kMaxEffects) return 0;
  if (scene.sharers > 0) return 1;
  if (op == int32_t(world::Effect::Op::kill)) {
    mark_dead(scene, int32_t(*resource), int32_t(*place));
    return 1;
  }

  const Effects& log = scene.effects;
  const auto at = add_atomically<uint64_t>(scene.report->effects, 1);
  if (at >= log.room) ask_for(*scene.report, Want::more_effects);
  log.sources[at] = *source;
  log.values[at] = *value;
  log.places[at] = int32_t(*place);
  log.aims[at] = (Effects::column(int32_t(*resource), component) << Effects::kOpBits) | op;
  return 1;
}

SKEIN_CALL int32_t skein_call_stage_birth(Worker* worker, int32_t kind, double source) {
  const Scene& scene = worker->scene;
  const Births& log = scene.births;
  const Cradle* cradle = scene.cradles.data();
  while (cradle->kind != kind) ++cradle;
  const std::span<const double> first_values = cradle->first_values;

  const auto at = add_atomically<uint64_t>(scene.report->births, 1);
  const auto first = add_atomically<uint64_t>(scene.report->birth_numbers, first_values.size());
  if (at >= log.room || first + first_values.size() > log.room_for_numbers) ask_for(*scene.report, Want::more_births);
  log.sources[at] = source;
  log.kinds[at] = kind;
  log.firsts[at] = int32_t(first);
  for (size_t i = 0; i < first_values.size(); ++i) log.numbers[first + i] = first_values[i];
  return int32_t(first);
}

SKEIN_CALL void skein_call_stage(Worker* worker, int32_t at, double value) { worker->scene.births.numbers[at] = value; }

SKEIN_CALL double skein_call_staged(Worker* worker, int32_t at) { return worker->scene.births.numbers[at]; }

SKEIN_CALL const double* skein_call_frozen_members(Worker* worker, int32_t kind, int32_t resource, int32_t group) {
  for (const MemberLists& each : worker->scene.member_lists) {
    if (each.kind != kind || each.resource != resource) continue;
    const auto found = int32_t(std::min<uint32_t>(group, each.groups));
    return each.lists + each.start[found] + found;
  }
  ask_for(*worker->scene.report, Want::member_lists, {kind, resource});
}

SKEIN_CALL int32_t skein_call_sees(Worker* worker, int32_t map, double x, double y, double to_x, double to_y) {
  for (const Walls& walls : worker->scene.walls)
    if (walls.map == map) return space::sees(walls.blocked, walls.width, walls.height, {x, y}, {to_x, to_y}) ? 1 : 0;
  ask_for(*worker->scene.report, Want::walls, {map});
}

SKEIN_CALL double skein_call_reduce(Worker* worker, int32_t resource, int32_t component, int32_t reduction) {
  for (const FieldTotal& total : worker->scene.field_totals)
    if (total.name[0] == resource && total.name[1] == component && total.name[2] == reduction) return total.value;
  ask_for(*worker->scene.report, Want::field_total, {resource, component, reduction});
}

}  // namespace skein::device
