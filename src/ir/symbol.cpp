#include "ir/symbol.h"

#include <fmt/core.h>

#include "platform/assert.h"

namespace skein::ir {

world::Storage storage_of(const Symbol& symbol) {
  if (const auto* buffer = std::get_if<runtime::BufferName>(&symbol)) return buffer->storage;
  SKEIN_ASSERT(std::holds_alternative<CapturedList>(symbol));
  return world::Storage::f64;
}

std::string to_text(const Symbol& symbol) {
  if (const auto* buffer = std::get_if<runtime::BufferName>(&symbol)) return "buffer " + buffer->text();
  if (const auto* list = std::get_if<CapturedList>(&symbol)) return fmt::format("list {}", list->number);
  if (const auto* function = std::get_if<const MathFunction*>(&symbol))
    return fmt::format("maths {}", (*function)->name);
  const runtime::Intrinsic& intrinsic = *std::get<const runtime::Intrinsic*>(symbol);
  const bool pure = intrinsic.purity == runtime::Purity::pure;
  return fmt::format("intrinsic {}{} {}", intrinsic.name, pure ? " pure" : "", intrinsic.c_type());
}

}  // namespace skein::ir
