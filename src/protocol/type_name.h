#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "protocol/schema.h"

namespace skein::protocol {

struct NamedElement {
  Element element;
  const char* name;
};

/// The names that the Lua library, recordings, the viewer and the C interface all use. They are stored in files, so
/// none may change.
inline constexpr auto kTypeNames = std::to_array<NamedElement>({
    {Element::f64, "f64"},
    {Element::f32, "f32"},
    {Element::i32, "i32"},
    {Element::u8, "u8"},
    {Element::q16, "q16"},
    {Element::boolean, "bool"},
    {Element::string, "string"},
    {Element::enumeration, "enum"},
    {Element::ref, "ref"},
});

/// The name of a field's type. It lasts as long as the process.
[[nodiscard]] constexpr const char* type_name(Element element) {
  for (const NamedElement& entry : kTypeNames) {
    if (entry.element == element) return entry.name;
  }
  throw std::logic_error("a field's type has no name");
}

/// The inverse of `type_name`. Empty if no type has this name.
[[nodiscard]] constexpr std::optional<Element> type_named(std::string_view name) {
  for (const NamedElement& entry : kTypeNames) {
    if (entry.name == name) return entry.element;
  }
  return std::nullopt;
}

}  // namespace skein::protocol
