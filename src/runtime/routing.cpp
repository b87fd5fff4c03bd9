#include "runtime/routing.h"

#include "runtime/maps.h"
#include "runtime/networks.h"

namespace skein::runtime {

Routing::Routing() = default;

Routing::~Routing() = default;

void Routing::note_rise(const world::Field& field, std::optional<int32_t> row) noexcept {
  for (const auto& map : maps) map->note_rise(field, row);
}

}  // namespace skein::runtime
