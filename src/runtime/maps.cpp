#include "runtime/maps.h"

namespace skein::runtime {

Map::Map(const world::Field& blocked, world::StopFlag stop)
    : blocked_(blocked), navigator_(blocked.kind.info.squares[0], blocked.kind.info.squares[1], stop) {}

space::Navigator& Map::navigator() {
  if (version_ == blocked_.version) return navigator_;
  const std::scoped_lock lock(updating_);
  if (version_ != blocked_.version) {
    navigator_.update({blocked_.columns[0].as<uint8_t>(), static_cast<size_t>(blocked_.kind.count())});
    version_ = blocked_.version;
  }
  return navigator_;
}

}  // namespace skein::runtime
