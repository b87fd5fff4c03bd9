#include "minds/watches.h"

#include <cstring>
#include <utility>

#include "platform/assert.h"

namespace skein::minds {
namespace {

// Few flags are usually set, so eight at a time are passed over if all are clear.
template <class Visit>
void for_each_set(const uint8_t* flags, int32_t count, Visit visit) {
  constexpr int32_t kWord = sizeof(uint64_t);
  for (int32_t start = 0; start < count; start += kWord) {
    uint64_t word = 1;  // The last few, which do not fill a word, are always looked at.
    if (start + kWord <= count) std::memcpy(&word, flags + start, kWord);
    if (word == 0) continue;
    for (int32_t row = start; row < std::min(start + kWord, count); ++row)
      if (flags[row] != 0) visit(row);
  }
}

}  // namespace

void Watches::add(const Watch& watch) {
  ++columns_[watch.resource].watchers;
  Watching& watching = watching_[watch.mind];
  const bool is_own_field = watch.target == watch.mind && watch.resource != Watch::kOnlyDeath;
  if (is_own_field && watching.own_resource == Watch::kOnlyDeath) {
    watching.own_resource = watch.resource;
    return;
  }

  ++columns_[watch.resource].links;
  dead_.resize(world_.kinds.size());
  if (free_links_.empty()) {
    free_links_.push_back(int32_t(links_.size()));
    links_.emplace_back();
  }
  const int32_t link = free_links_.back();
  const int32_t after = first_[watch.target];
  links_[link] = {.watch = watch, .after = after, .earlier_of_mind = watching.latest};
  free_links_.pop_back();
  links_[after].before = link;
  first_[watch.target] = link;
  watching.latest = link;
}

void Watches::unlink_all(Who mind) {
  Watching& watching = watching_[mind];
  if (watching.own_resource != Watch::kOnlyDeath) --columns_[watching.own_resource].watchers;
  watching.own_resource = Watch::kOnlyDeath;
  while (watching.latest != kNone) {
    const int32_t at = watching.latest;
    const Link link = std::exchange(links_[at], {});
    SKEIN_ASSERT(link.before != kNone || first_[link.watch.target] == at);
    if (link.before != kNone) {
      links_[link.before].after = link.after;
    } else {
      first_[link.watch.target] = link.after;
    }
    links_[link.after].before = link.before;
    Column& column = columns_[link.watch.resource];
    --column.watchers;
    --column.links;
    watching.latest = link.earlier_of_mind;
    free_links_.push_back(at);
  }
}

void Watches::clear() {
  links_.resize(1);
  free_links_.clear();
  watching_.clear();
  first_.clear();
  columns_.clear();
  dead_.clear();
}

void Watches::note_deaths(const world::Kind& kind) {
  if (!first_.holds({kind.index, 0})) return;
  for_each_set(kind.dead.as<uint8_t>(), kind.count(),
               [&](int32_t row) { note_death({kind.index, kind.slot_of(row)}); });
}

void Watches::note_death(Who who) {
  if (first_.holds(who) && first_[who] != kNone) dead_[who.kind].push_back(who.slot);
}

void Watches::watchers_of(Who target, int resource, std::vector<Who>& out) {
  const bool is_of_field = resource != Watch::kOnlyDeath;
  if (is_of_field && watching_.holds(target) && watching_[target].own_resource == resource) out.push_back(target);
  if (!first_.holds(target)) return;
  for (int32_t link = first_[target]; link != kNone; link = links_[link].after) {
    const Watch& watch = links_[link].watch;
    if (resource == Watch::kOnlyDeath || watch.resource == resource) out.push_back(watch.mind);
  }
}

void Watches::watchers_of_the_dead(std::vector<Who>& out) {
  for (int32_t kind = 0; kind < std::ssize(dead_); ++kind) {
    for (const int32_t slot : dead_[kind]) watchers_of({kind, slot}, Watch::kOnlyDeath, out);
  }
}

void Watches::scan_column(const world::Field& field, const Column& column, std::vector<Who>& out) {
  const world::Kind& kind = field.kind;
  const std::span<const Watching> own = watching_.of_kind(kind.index);
  const auto add_watchers = [&](int32_t row) {
    const Who who{kind.index, kind.slot_of(row)};
    if (column.links > 0) {
      watchers_of(who, field.resource, out);
    } else if (size_t(who.slot) < own.size() && own[who.slot].own_resource == field.resource) {
      out.push_back(who);
    }
  };
  if (!field.holds_slots()) {
    for_each_set(field.columns[0].as<uint8_t>(), kind.count(), add_watchers);
    return;
  }
  const int32_t* refs = field.columns[0].as<int32_t>();
  for (int32_t row = 0; row < kind.count(); ++row)
    if (refs[row] != world::kNoSlot) add_watchers(row);
}

void Watches::scan(std::vector<Who>& out) {
  watchers_of_the_dead(out);
  for (std::vector<int32_t>& slots : dead_) slots.clear();
  for (auto& [resource, column] : columns_) {
    if (resource == Watch::kOnlyDeath || column.watchers == 0) continue;
    const world::Field& field = *world_.field_of(resource);
    if (column.scanned_version == field.version) continue;
    column.scanned_version = field.version;
    scan_column(field, column, out);
  }
}

void Watches::scan_all(std::vector<Who>& out) {
  for (const auto& [resource, column] : columns_)
    if (resource != Watch::kOnlyDeath && column.watchers > 0) scan_column(*world_.field_of(resource), column, out);
}

std::vector<Watch> Watches::all() const {
  std::vector<Watch> watches;
  int64_t count = 0;
  for (const auto& [resource, column] : columns_) count += column.watchers;
  watches.reserve(count);
  for (const Link& link : links_)
    if (link.watch.mind) watches.push_back(link.watch);
  for (const auto& kind : world_.kinds) {
    const std::span<const Watching> all = watching_.of_kind(kind->index);
    for (Who who{kind->index, 0}; who.slot < std::ssize(all); ++who.slot)
      if (all[who.slot].own_resource != Watch::kOnlyDeath) watches.push_back({who, who, all[who.slot].own_resource});
  }
  return watches;
}

}  // namespace skein::minds
