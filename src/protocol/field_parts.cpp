#include "protocol/field_parts.h"

#include <fmt/core.h>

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

std::vector<std::string> number_names(const FieldInfo& field) {
  std::vector<std::string> names{field.name};
  for (const int side : sides_of(field)) split_each(names, side, [](int item) { return item + 1; });
  if (field.components > 1) split_each(names, field.components, [](int axis) { return "xyz"[axis]; });
  return names;
}

}  // namespace skein::protocol
