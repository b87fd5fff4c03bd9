#include "world/world.h"

#include <algorithm>

#include "world/parallel.h"

namespace skein::world {
namespace {

bool points_at(const Field* field, const Kind& kind) {
  return field != nullptr && field->info.target == kind.index && field->holds_slots();
}

// Sets to nil each ref whose target's slot is free, and says whether there may have been any.
bool clear_refs_to_dead(std::span<int32_t> refs, const Kind& target) {
  if (target.count() == 0) {
    std::ranges::fill(refs, kNoSlot);
    return true;
  }

  // Nil refs are hard to predict, so they take no branch. They look up a living agent instead, and so are left alone.
  const int32_t living_slot = target.slot_of(0);
  const int32_t* row_of_slot = target.row_of_slot.as<int32_t>();
  bool changed = false;
  for (int32_t& slot : refs) {
    const int32_t looked_up = slot == kNoSlot ? living_slot : slot;
    if (row_of_slot[looked_up] >= 0) continue;
    slot = kNoSlot;
    changed = true;
  }
  return changed;
}

void clear_refs_to_dead(Field& field, const Kind& target) {
  constexpr size_t kPiece = 16384;
  const Column& column = field.columns[0];
  const std::span<int32_t> refs(column.as<int32_t>(), size_t(field.kind.count()) * column.stride);
  std::atomic<bool> changed{target.count() == 0};
  for_pieces(refs.size(), kPiece, [&](size_t begin, size_t end) {
    const bool any = clear_refs_to_dead(refs.subspan(begin, end - begin), target);
    if (any) changed.store(true, std::memory_order_relaxed);
  });
  if (changed) ++field.version;
}

}  // namespace

int32_t StringPool::intern(const std::string& text) {
  const int32_t unused = free_.empty() ? int32_t(texts_.size()) : free_.back();
  const auto [entry, added] = numbers_.try_emplace(text, unused);
  if (!added) return entry->second;
  if (free_.empty()) {
    texts_.push_back(nullptr);
  } else {
    free_.pop_back();
  }
  texts_[unused] = &entry->first;
  return unused;
}

int32_t StringPool::intern_for_good(const std::string& text) {
  const int32_t number = intern(text);
  lasting_.insert(number);
  return number;
}

void StringPool::keep_for_good(int32_t number) { lasting_.insert(number); }

std::shared_ptr<const StringPool::Texts> StringPool::lasting() {
  if (copy_of_lasting_ && copy_of_lasting_->size() == lasting_.size()) return copy_of_lasting_;
  Texts texts;
  for (const int32_t number : lasting_) texts.emplace(number, text(number));
  copy_of_lasting_ = std::make_shared<const Texts>(std::move(texts));
  return copy_of_lasting_;
}

void StringPool::sweep(const std::vector<bool>& used) {
  std::erase_if(numbers_, [&](const auto& entry) {
    const int32_t number = entry.second;
    const bool unused = !used[number] && !lasting_.contains(number);
    if (unused) free_.push_back(number);
    return unused;
  });
  kept_ = numbers_.size();
}

Kind& World::add_kind(protocol::KindInfo info) {
  kinds.push_back(std::make_unique<Kind>(std::move(info), int(kinds.size()), resource_count()));
  Kind& kind = *kinds.back();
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
    if (points_at(field, kind)) refs.push_back(field);
  return refs;
}

void World::settle(Kind& kind) {
  if (kind.next_id == kind.settled_next_id && kind.state.dying == 0) return;
  kind.settled_next_id = kind.next_id;
  ++kind.members_version;
  ++kind.layout_version;
  if (kind.state.dying == 0) return;
  kind.remove_dead();
  for (const auto& [owner, field] : resources_)
    if (points_at(field, kind)) clear_refs_to_dead(*field, kind);
}

void World::tidy_after_fault() {
  orders.clear();
  for (const auto& kind : kinds) {
    kind->ids.abandon();
    kind->slots.abandon();
    for (Column* column : kind->columns()) column->abandon();
    for (Field& field : kind->fields) ++field.version;
    ++kind->members_version;
    ++kind->layout_version;
  }
  for (const auto& kind : kinds) settle(*kind);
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
