#include "engine/columns.h"

#include <fmt/core.h>

#include "engine/simulation_state.h"

namespace skein::engine {

size_t Columns::count(int kind) const { return state_.context.world().kinds.at(kind)->count(); }

std::optional<double> Columns::metric(int metric) const {
  return *state_.context.metrics.at(state_.schema->metrics.at(metric));
}

void Columns::read(int kind, int field, world::Room room, world::Labels* labels) const {
  world::World& world = state_.context.world();
  world::Kind& owner = *world.kinds.at(kind);
  state_.context.bring_home(field == world::kIdColumn ? owner.resource : owner.fields.at(field).resource);
  state_.threads.run([&] { world::read_column(world, owner, field, room, labels); });
}

world::ColumnWrite Columns::prepare_write(int kind, int field, const world::ColumnValues& values) const {
  if (state_.failure) throw Fault(*state_.failure);
  world::World& world = state_.context.world();
  world::Kind& owner = *world.kinds.at(kind);
  if (field == world::kIdColumn) throw Fault(fmt::format("the id of a {} cannot be set", owner.info.name));

  world::Field& chosen = owner.fields.at(field);
  const std::string& name = chosen.info.name;
  if (state_.context.runtime.agenda.has_mind(kind) && (name == "doing" || name == "queued"))
    throw Fault(fmt::format("field '{}' of {} follows its orders, and cannot be assigned to", name, owner.info.name));
  state_.context.bring_home(chosen.resource);
  return state_.threads.run([&] { return world::ColumnWrite(world, chosen, values); });
}

void Columns::write(int kind, int field, const world::ColumnValues& values) const {
  prepare_write(kind, field, values).apply();
}

}  // namespace skein::engine
