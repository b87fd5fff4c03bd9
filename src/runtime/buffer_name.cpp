#include "runtime/buffer_name.h"

#include <fmt/core.h>

#include "platform/assert.h"
#include "runtime/runtime.h"

namespace skein::runtime {
namespace {

using Part = BufferName::Part;

const world::Column& column_of(const Runtime& runtime, const BufferName& name) {
  const world::Field* field = runtime.world.field_of(name.resource);
  SKEIN_ASSERT(field != nullptr && size_t(name.component) < field->columns.size());
  const world::Column& column = field->columns[name.component];
  SKEIN_ASSERT(column.storage == name.storage);
  return column;
}

}  // namespace

BufferName BufferName::memory() const {
  BufferName name = *this;
  if (part == Part::next) name.part = Part::now;
  return name;
}

std::string BufferName::text() const {
  constexpr std::array kParts{"now", "next", "ids", "slots", "dead", "row_of_slot", "order", "state", "tick"};
  constexpr std::array kStorages{"f64", "f32", "i32", "u8"};
  static_assert(kParts.size() == size_t(Part::tick) + 1);
  static_assert(kStorages.size() == size_t(world::Storage::u8) + 1);
  return fmt::format("{} {}.{} {}", kParts[size_t(part)], resource, component, kStorages[size_t(storage)]);
}

const void* cell_of(const Runtime& runtime, const BufferName& name) {
  const auto kind = [&]() -> const world::Kind& { return runtime.world.kind_of(name.resource); };
  switch (name.part) {
    case Part::now: return column_of(runtime, name).cell();
    case Part::next: return column_of(runtime, name).next_cell();
    case Part::ids: return kind().ids.cell();
    case Part::slots: return kind().slots.cell();
    case Part::dead: return kind().dead.cell();
    case Part::row_of_slot: return kind().row_of_slot.cell();
    case Part::order: return kind().order.cell();
    case Part::state: return &kind().state_cell;
    case Part::tick: return &runtime.tick_cell;
  }
  return nullptr;
}

}  // namespace skein::runtime
