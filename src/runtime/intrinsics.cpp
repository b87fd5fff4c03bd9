#include "runtime/intrinsics.h"

#include "base/random.h"
#include "world/reduce.h"

namespace skein::runtime {
namespace {

using world::Kind;

Kind& kind_at(Worker* worker, int kind) { return *worker->runtime.world.kinds[kind]; }

int make_room(Worker* worker, int kind, double count) noexcept { return int(kind_at(worker, kind).make_room(count)); }

// The new row, or a Growth.
int birth(Worker* worker, int kind) noexcept {
  const int growth = make_room(worker, kind, 1);
  return growth < 0 ? growth : kind_at(worker, kind).append();
}

void kill(Worker* worker, int kind, int row) noexcept { kind_at(worker, kind).kill(row); }

void changed(Worker* worker, int resource, int row) noexcept {
  const world::Field& field = *worker->runtime.world.field_of(resource);
  guarded(worker, 0, [&] { return worker->runtime.indexes[field.kind.index].changed(field, row), 0; });
}

void detach(Worker* worker, int resource) noexcept {
  world::Field& field = *worker->runtime.world.field_of(resource);
  for (world::Column& column : field.columns) guarded(worker, 0, [&] { return column.detach(field.kind.count()), 0; });
}

// 0 if there are too many.
int effect(Worker* worker, int op, int resource, int component, int index, double value, double source,
           int site) noexcept {
  if (worker->log.effects.size() >= world::kMaxEffects) return 0;
  return guarded(worker, 0, [&] {
    return worker->log.effects.push_back(
               {source, value, index, site, resource, world::Effect::Op(op), uint8_t(component)}),
           1;
  });
}

// Where the numbers of a birth that is put off start, or -1 if there are too many.
int stage_birth(Worker* worker, int kind, double source) noexcept {
  world::EffectLog& log = worker->log;
  const size_t at = log.numbers.size();
  if (at >= world::kMaxBirthNumbers || log.births.size() >= world::kMaxEffects) return -1;
  return guarded(worker, -1, [&] {
    for (const world::Column* column : kind_at(worker, kind).columns())
      for (int i = 0; i < column->stride; ++i) log.numbers.push_back(column->initial);
    log.births.push_back({source, &kind_at(worker, kind), at, &log});
    return int(at);
  });
}

void stage(Worker* worker, int at, double value) noexcept { worker->log.numbers[at] = value; }
double staged(Worker* worker, int at) noexcept { return worker->log.numbers[at]; }

double reduce(Worker* worker, int resource, int component, int reduction) noexcept {
  const world::Field& field = *worker->runtime.world.field_of(resource);
  return guarded(worker, 0.0,
                 [&] { return world::reduce(field.kind, field.columns[component], world::Reduction(reduction)); });
}

void give(Worker* worker, double result) noexcept {
  guarded(worker, 0, [&] { return worker->results.push_back(result), 0; });
}

int halted(Worker* worker) noexcept { return worker->runtime.halt != Halt::none ? 1 : 0; }

void stop(Worker* worker) noexcept { worker->runtime.last_tick = true; }

double draw_number(Worker* /*worker*/, double key, double who, double n) noexcept {
  return draw(int64_t(key), int64_t(who), int64_t(n));
}

}  // namespace

std::vector<Intrinsic> intrinsics() {
  std::vector<Intrinsic> all{
      intrinsic("make_room", "i:id", make_room),
      intrinsic("birth", "i:i", birth),
      intrinsic("kill", "v:ii", kill),
      intrinsic("changed", "v:ii", changed),
      intrinsic("detach", "v:i", detach),
      intrinsic("effect", "i:iiiiddi", effect),
      intrinsic("stage_birth", "i:id", stage_birth),
      intrinsic("stage", "v:id", stage),
      intrinsic("staged", "d:i", staged),
      intrinsic("reduce", "=d:iii", reduce),
      intrinsic("give", "v:d", give),
      intrinsic("halted", "i:", halted),
      intrinsic("stop", "v:", stop),
      intrinsic("draw", "=d:ddd", draw_number),
  };
  for (const auto& topic : {query_intrinsics(), map_intrinsics(), mind_intrinsics()})
    all.insert(all.end(), topic.begin(), topic.end());
  return all;
}

}  // namespace skein::runtime
