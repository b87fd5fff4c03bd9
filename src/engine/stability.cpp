#include "engine/stability.h"

#include <cmath>
#include <cstring>

#include "engine/compiled_rule.h"

namespace skein::engine {

Stability::Stability(world::World& world, const std::set<int>* resources) : world_(world) {
  for (int resource = 0; resource < world.resource_count(); ++resource)
    if ((resources == nullptr || resources->contains(resource)) &&
        world.kind_of(resource).info.role != protocol::Role::log)
      resources_.push_back(resource);
}

void Stability::remember() {
  members_versions_.clear();
  size_t copy = 0;
  for (const int resource : resources_) {
    const world::Field* field = world_.field_of(resource);
    members_versions_.push_back(world_.kind_of(resource).members_version);
    for (size_t i = 0; field != nullptr && i < field->columns.size(); ++i, ++copy) {
      const world::Column& column = field->columns[i];
      if (copy == copies_.size()) copies_.emplace_back();
      copies_[copy].assign(column.as(), column.as() + field->kind.count() * column.row_bytes());
    }
  }
}

std::optional<Stability::Change> Stability::first_change() const {
  for (size_t i = 0; i < resources_.size(); ++i) {
    const world::Kind& kind = world_.kind_of(resources_[i]);
    if (kind.members_version != members_versions_[i]) return Change{"who is in '" + kind.info.name + "'"};
  }
  auto copy = copies_.begin();
  for (const int resource : resources_) {
    const world::Field* field = world_.field_of(resource);
    double lowest = HUGE_VAL;
    for (size_t i = 0; field != nullptr && i < field->columns.size(); ++i, ++copy) {
      const world::Column& column = field->columns[i];
      column.visit([&]<class T>(const T* now) {
        const T* was = reinterpret_cast<const T*>(copy->data());
        for (size_t at = 0; at < copy->size() / sizeof(T); ++at) {
          if (was[at] == now[at] || (std::isnan(was[at]) && std::isnan(now[at]))) continue;
          lowest = std::min(lowest, field->kind.id(int32_t(at / column.stride)));
          if (field->kind.state.in_id_order != 0) break;
        }
      });
    }
    if (lowest < HUGE_VAL) return Change{world_.name_of(resource), agent_name(field->kind, lowest)};
  }
  return std::nullopt;
}

}  // namespace skein::engine
