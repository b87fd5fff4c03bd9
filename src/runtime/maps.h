#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>

#include "space/navigator.h"
#include "world/kind.h"

namespace skein::runtime {

/// Keeps a navigator in step with a map's `blocked` field, by that field's version.
/// Threads: any number may ask while nothing writes the field.
class Map {
 public:
  Map(const world::Field& blocked, world::StopFlag stop);

  /// It knows the walls as they are now.
  [[nodiscard]] space::Navigator& navigator();
  [[nodiscard]] int width() const { return blocked_.kind.info.squares[0]; }

 private:
  const world::Field& blocked_;
  space::Navigator navigator_;
  std::atomic<uint64_t> version_{std::numeric_limits<uint64_t>::max()};
  std::mutex updating_;
};

}  // namespace skein::runtime
