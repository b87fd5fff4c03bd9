#include "world/world.h"

namespace skein::world {

int32_t StringPool::intern(const std::string& text) {
  const auto [found, added] = numbers_.try_emplace(text, free_.empty() ? int32_t(texts_.size()) : free_.back());
  if (added) {
    free_.empty() ? texts_.push_back(nullptr) : free_.pop_back();
    texts_[found->second] = &found->first;
  }
  return found->second;
}

void StringPool::sweep(const std::vector<bool>& used) {
  std::erase_if(numbers_, [&](const auto& entry) {
    const bool unused = entry.second != 0 && !used[entry.second];
    if (unused) free_.push_back(entry.second);
    return unused;
  });
  kept_ = numbers_.size();
}

Kind& World::add_kind(protocol::KindInfo info) {
  Kind& kind = *kinds.emplace_back(std::make_unique<Kind>(std::move(info), int(kinds.size()), resource_count()));
  resources_.emplace_back(&kind, nullptr);
  return kind;
}

Field& World::add_field(Kind& kind, protocol::FieldInfo info, std::span<const double> initial) {
  Field& field = kind.add_field(std::move(info), resource_count(), initial);
  resources_.emplace_back(&kind, &field);
  return field;
}

std::string World::name_of(int resource) const {
  const Field* field = field_of(resource);
  return kind_of(resource).info.name + (field == nullptr ? "" : "." + field->info.name);
}

std::vector<Field*> World::refs_to(const Kind& kind) const {
  std::vector<Field*> refs;
  for (const auto& [owner, field] : resources_)
    if (field != nullptr && field->info.target == kind.index && field->holds_slots()) refs.push_back(field);
  return refs;
}

void World::settle(Kind& kind) {
  if (kind.next_id == kind.settled_next_id && kind.state.dying == 0) return;
  kind.settled_next_id = kind.next_id;
  ++kind.members_version;
  ++kind.layout_version;
  if (kind.state.dying == 0) return;
  kind.remove_dead();
  const int32_t* rows = kind.row_of_slot.as<int32_t>();
  for (Field* field : refs_to(kind)) {
    const Column& column = field->columns[0];
    bool changed = false;
    for (int32_t& slot : std::span(column.as<int32_t>(), size_t(field->kind.count()) * column.stride)) {
      if (rows[slot] < 0) slot = kNoSlot, changed = true;  // Before the first row stands a zero.
    }
    field->version += changed ? 1 : 0;
  }
}

void World::begin_tick() {
  for (const auto& kind : kinds)
    if (kind->info.role == protocol::Role::log) kind->clear();
  if (!strings.wants_sweeping()) return;
  std::vector<bool> used(strings.size());
  for (const auto& [kind, field] : resources_) {
    if (field == nullptr || field->info.element != protocol::Element::string) continue;
    const Column& column = field->columns[0];
    used[size_t(column.initial)] = true;
    for (const int32_t number : std::span(column.as<int32_t>(), size_t(kind->count()) * column.stride))
      used[number] = true;
  }
  strings.sweep(used);
}

}  // namespace skein::world
