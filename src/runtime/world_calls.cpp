// Births, deaths, effects and totals, for lua/skein/private/world/ and queries/.
#include <bit>
#include <limits>

#include "platform/assert.h"
#include "runtime/calls.h"
#include "world/reduce.h"

namespace skein::runtime {
namespace {

using world::Effect;

// A Kind::Growth.
int make_room(Worker* worker, int kind, double count) noexcept { return int(kind_at(worker, kind).make_room(count)); }

// The new row, or a Kind::Growth, which is negative.
int birth(Worker* worker, int kind) noexcept {
  const int growth = make_room(worker, kind, 1);
  if (growth < 0) return growth;
  return kind_at(worker, kind).append();
}

void kill(Worker* worker, int kind, int row) noexcept { kind_at(worker, kind).kill(row); }

// Tells the indexes that an agent has moved, or that one of its refs has changed.
void changed(Worker* worker, int resource, int row) noexcept {
  const world::Field& field = field_at(worker, resource);
  guarded(worker, [&] { worker->runtime.indexes[field.kind.index].changed(field, row); });
}

// Gives a field its second buffer.
void detach(Worker* worker, int resource) noexcept {
  world::Field& field = field_at(worker, resource);
  guarded(worker, [&] {
    for (world::Column& column : field.columns) column.detach(field.kind.count());
  });
}

// Puts off a change until the module ends. Gives 0 if there are too many.
int effect(Worker* worker, int op, int resource, int component, int row, double value, double source,
           int site) noexcept {
  SKEIN_ASSERT(op >= 0 && op <= int(Effect::Op::kill));
  SKEIN_ASSERT(row >= 0);
  world::EffectLog& log = worker->log;
  if (log.effect_count() >= world::kMaxEffects) return 0;
  return guarded(worker, [&] {
    log.add(log.open({resource, component}), log.begin_call(site), Effect::Op(op), source, row, value);
  });
}

// The same for all the lanes of a kernel. They nearly always share a field and a site, and then make one call.
int effects(Worker* worker, int op, const double* resources, int component, const double* rows, const double* values,
            const double* sources, const double* sites, LaneMask lanes) noexcept {
  SKEIN_ASSERT(op >= 0 && op <= int(Effect::Op::kill));
  world::EffectLog& log = worker->log;
  const size_t room = world::kMaxEffects - log.effect_count();
  const bool nearly_full = room < std::numeric_limits<LaneMask>::digits;
  if (nearly_full && room < size_t(std::popcount(lanes))) return 0;
  return guarded(worker, [&] {
    while (lanes != 0) {
      const int first = std::countr_zero(lanes);
      const double resource = resources[first];
      const double site = sites[first];
      world::EffectLog::Stream& stream = log.open({int(resource), component});
      const uint32_t call = log.begin_call(int(site));
      for (; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        if (resources[lane] != resource || sites[lane] != site) break;
        log.add(stream, call, Effect::Op(op), sources[lane], int32_t(rows[lane]), values[lane]);
      }
    }
  });
}

// Puts off a birth, with its fields' first values. Gives where those start in the log, or -1 if there are too many.
int stage_birth(Worker* worker, int kind, double source) noexcept {
  constexpr int kTooMany = -1;
  world::EffectLog& log = worker->log;
  const size_t at = log.numbers.size();
  if (at >= world::kMaxBirthNumbers || log.births.size() >= world::kMaxEffects) return kTooMany;
  return guarded(worker, kTooMany, [&] {
    for (const world::Column* column : kind_at(worker, kind).columns())
      for (int i = 0; i < column->stride; ++i) log.numbers.push_back(column->initial);
    log.births.push_back({source, &kind_at(worker, kind), at, &log});
    return int(at);
  });
}

// Writes one number of a birth that is put off.
void stage(Worker* worker, int at, double value) noexcept {
  SKEIN_ASSERT(size_t(at) < worker->log.numbers.size());
  worker->log.numbers[at] = value;
}

double staged(Worker* worker, int at) noexcept {
  SKEIN_ASSERT(size_t(at) < worker->log.numbers.size());
  return worker->log.numbers[at];
}

MemberLists& member_lists_for(Worker* worker, int kind, int resource) {
  for (MemberLists* lists : worker->member_lists)
    if (lists->are_for(kind, resource)) return *lists;
  MemberLists& found = worker->runtime.member_lists.find_or_add(kind, resource);
  worker->member_lists.push_back(&found);
  return found;
}

// The rows in one group of a kind, while nobody moves. See MemberLists.
const double* frozen_members(Worker* worker, int kind, int resource, int group) noexcept {
  return guarded(worker, kEmptyList.data(), [&] {
    MemberLists& lists = member_lists_for(worker, kind, resource);
    lists.refresh();
    return lists.of(group);
  });
}

double reduce(Worker* worker, int resource, int component, int reduction) noexcept {
  const world::Field& field = field_at(worker, resource);
  SKEIN_ASSERT(size_t(component) < field.columns.size());
  const world::Column& column = field.columns[component];
  if (worker->runtime.reduce_elsewhere) return worker->runtime.reduce_elsewhere(resource, component, reduction);
  return guarded(worker, 0.0, [&] { return world::reduce(field.kind, column, world::Reduction(reduction)); });
}

}  // namespace

std::vector<Intrinsic> world_intrinsics() {
  return {
      intrinsic("make_room", make_room),
      intrinsic("birth", birth),
      intrinsic("kill", kill),
      intrinsic("changed", changed),
      intrinsic("detach", detach),
      intrinsic("effect", effect),
      intrinsic("effects", effects),
      intrinsic("stage_birth", stage_birth),
      intrinsic("stage", stage),
      intrinsic("staged", staged),
      intrinsic("frozen_members", frozen_members, Purity::pure),
      intrinsic("reduce", reduce, Purity::pure),
  };
}

}  // namespace skein::runtime
