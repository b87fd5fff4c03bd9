#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "world/column.h"

namespace skein::runtime {

struct Runtime;

/// Names one of a world's buffers without saying where it is, so that it holds for every world of the same model.
struct BufferName {
  enum class Part : uint8_t {
    now,   ///< A column of a field, as everyone reads it.
    next,  ///< Where `me` writes that column. It is the same memory unless the column has been detached.
    // These are the members of a world::Kind.
    ids,
    slots,
    dead,
    row_of_slot,
    order,
    state,
    tick  ///< The one number that is the runtime's tick.
  };

  Part part = Part::tick;
  int resource = 0;   ///< Of the field or the kind.
  int component = 0;  ///< Of the field.
  world::Storage storage = world::Storage::f64;

  /// Two buffers can overlap only if this is the same for both.
  [[nodiscard]] BufferName memory() const;
  /// "now 3.1 f64"
  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const BufferName&, const BufferName&) = default;
};

/// Where the buffer's address is kept. The buffer moves as its kind grows, but this lasts as long as the runtime.
[[nodiscard]] const void* cell_of(const Runtime& runtime, const BufferName& name);

}  // namespace skein::runtime
