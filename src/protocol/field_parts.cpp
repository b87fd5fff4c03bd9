#include "protocol/field_parts.h"

#include <fmt/core.h>

#include <algorithm>

namespace skein::protocol {
namespace {

// Each name gives way to `count` of them, which end in `ending(0)`, `ending(1)` and so on.
template <class Ending>
void split_each(std::vector<std::string>& names, int count, Ending ending) {
  std::vector<std::string> longer;
  for (const std::string& name : names) {
    for (int part = 0; part < count; ++part) longer.push_back(fmt::format("{}.{}", name, ending(part)));
  }
  names.swap(longer);
}

}  // namespace

std::vector<int> sides_of(const FieldInfo& field) {
  if (field.shape.empty() && field.length > 0) return {field.length};
  return field.shape;
}

// A model's own names have no dot.
bool is_list_length(const FieldInfo& field) { return field.name.ends_with(".length"); }

size_t numbers_in_use(const Frame& frame, size_t kind, size_t field, size_t row) {
  const std::vector<FieldInfo>& fields = frame.schema->kinds[kind].fields;
  const int width = fields[field].width();
  if (field == 0 || !is_list_length(fields[field - 1])) return width;
  const double numbers = frame.kinds[kind].fields[field - 1]->numbers.at(row) * fields[field].components;
  return numbers > 0 ? size_t(std::min<double>(numbers, width)) : 0;
}

std::vector<std::string> number_names(const FieldInfo& field) {
  std::vector<std::string> names{field.name};
  for (const int side : sides_of(field)) split_each(names, side, [](int item) { return item + 1; });
  if (field.components > 1) split_each(names, field.components, [](int axis) { return "xyz"[axis]; });
  return names;
}

}  // namespace skein::protocol
