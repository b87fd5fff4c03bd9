#include "minds/watches.h"

#include <cstring>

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

void Watches::add(Who mind, Who target, int resource) {
  dead_.resize(world_.kinds.size());
  const Who after = first_[target];
  first_[target] = mind;
  links_[mind] = {.target = target, .after = after, .resource = resource};
  if (after) links_[after].before = mind;
  ++columns_[resource].watchers;
}

void Watches::unlink(Who mind) {
  const Link link = links_[mind];
  SKEIN_ASSERT(link.before || first_[link.target] == mind);
  links_[mind] = {};
  if (link.before) {
    links_[link.before].after = link.after;
  } else {
    first_[link.target] = link.after;
  }
  if (link.after) links_[link.after].before = link.before;
  --columns_[link.resource].watchers;
}

void Watches::note_deaths(const world::Kind& kind) {
  if (!first_.holds({kind.index, 0})) return;
  for_each_set(kind.dead.as<uint8_t>(), kind.count(), [&](int32_t row) {
    const Who who{kind.index, kind.slot_of(row)};
    if (first_.holds(who) && first_[who]) dead_[kind.index].push_back(who.slot);
  });
}

void Watches::watchers_of(Who target, int resource, std::vector<Who>& out) {
  if (!first_.holds(target)) return;
  for (Who mind = first_[target]; mind; mind = links_[mind].after)
    if (resource == kOnlyDeath || links_[mind].resource == resource) out.push_back(mind);
}

void Watches::scan_column(const world::Field& field, std::vector<Who>& out) {
  const world::Kind& kind = field.kind;
  for_each_set(field.columns[0].as<uint8_t>(), kind.count(),
               [&](int32_t row) { watchers_of({kind.index, kind.slot_of(row)}, field.resource, out); });
}

void Watches::scan(std::vector<Who>& out) {
  for (int32_t kind = 0; kind < std::ssize(dead_); ++kind) {
    for (const int32_t slot : dead_[kind]) watchers_of({kind, slot}, kOnlyDeath, out);
    dead_[kind].clear();
  }
  for (auto& [resource, column] : columns_) {
    if (resource == kOnlyDeath || column.watchers == 0) continue;
    const world::Field& field = *world_.field_of(resource);
    if (column.scanned_version == field.version) continue;
    column.scanned_version = field.version;
    scan_column(field, out);
  }
}

}  // namespace skein::minds
