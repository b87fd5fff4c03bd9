#include "lower/family.h"

#include <algorithm>

#include "platform/assert.h"
#include "runtime/local_tables.h"

namespace skein::lower {

int Contents::Sort::admit(const HostValue& option, bool& grew) {
  const auto [entry, is_new] = places.try_emplace(option, int(options.size()));
  if (is_new) options.push_back(option);
  grew |= is_new;
  return entry->second;
}

size_t Contents::admit(Shape shape, int object, std::vector<Type> parts, bool& grew) {
  const auto is_like = [&](const Sort& sort) { return sort.shape == shape && sort.object == object; };
  const size_t place = std::ranges::find_if(sorts, is_like) - sorts.begin();
  if (place < sorts.size()) return place;

  cell_size = std::max(cell_size, 1 + int(parts.size()));
  SKEIN_ASSERT(cell_size <= runtime::LocalTables::kWidestCell);
  sorts.push_back({shape, object, std::move(parts)});
  grew = true;
  return place;
}

int Family::offset_of(const HostValue* name) const {
  int offset = has_entries ? runtime::LocalTables::kHead : 0;
  if (names_are_entries) return offset;
  for (const auto& [each, contents] : names) {
    if (name != nullptr && each == *name) break;
    offset += contents.cell_size;
  }
  return offset;
}

std::map<HostValue, double> Family::ranks() const {
  std::map<HostValue, double> found;
  for (const auto& entry : names) found.emplace_hint(found.end(), entry.first, double(found.size()));
  return found;
}

}  // namespace skein::lower
