#include "engine/stability.h"

#include <cmath>
#include <cstring>

#include "engine/context.h"

namespace skein::engine {
namespace {

// The lowest id among the agents whose elements in `column` differ from `copy`, or infinity.
double lowest_changed(const world::Kind& kind, const world::Column& column, const std::vector<std::byte>& copy) {
  double lowest = HUGE_VAL;
  column.visit([&]<class T>(const T* now) {
    const T* was = reinterpret_cast<const T*>(copy.data());
    for (size_t at = 0; at < copy.size() / sizeof(T); ++at) {
      if (was[at] == now[at] || (std::isnan(was[at]) && std::isnan(now[at]))) continue;
      lowest = std::min(lowest, kind.id(int32_t(at / column.stride)));
      if (kind.state.in_id_order != 0) break;
    }
  });
  return lowest;
}

}  // namespace

Stability::Stability(world::World& world, const std::set<int>* resources) : world_(world) {
  for (int resource = 0; resource < world.resource_count(); ++resource) {
    const bool wanted = resources == nullptr || resources->contains(resource);
    if (!wanted || world.kind_of(resource).info.role == protocol::Role::log) continue;
    watched_.push_back({.resource = resource});
    const world::Field* field = world.field_of(resource);
    if (field != nullptr) watched_.back().copies.resize(field->columns.size());
  }
}

void Stability::remember() {
  for (Watched& watched : watched_) {
    const world::Kind& kind = world_.kind_of(watched.resource);
    watched.members_version = kind.members_version;
    for (size_t i = 0; i < watched.copies.size(); ++i) {
      const world::Column& column = world_.field_of(watched.resource)->columns[i];
      watched.copies[i].assign(column.as(), column.as() + kind.count() * column.row_bytes());
    }
  }
}

std::optional<Stability::Change> Stability::first_change() const {
  // Members come first, since rows can be compared only if nobody was born or died.
  for (const Watched& watched : watched_) {
    const world::Kind& kind = world_.kind_of(watched.resource);
    if (kind.members_version != watched.members_version) return Change{"who is in '" + kind.info.name + "'"};
  }
  for (const Watched& watched : watched_) {
    const world::Kind& kind = world_.kind_of(watched.resource);
    double lowest = HUGE_VAL;
    for (size_t i = 0; i < watched.copies.size(); ++i) {
      const world::Column& column = world_.field_of(watched.resource)->columns[i];
      lowest = std::min(lowest, lowest_changed(kind, column, watched.copies[i]));
    }
    if (lowest < HUGE_VAL) return Change{world_.name_of(watched.resource), agent_name(kind, lowest)};
  }
  return std::nullopt;
}

}  // namespace skein::engine
