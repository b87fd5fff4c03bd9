#include "runtime/networks.h"

#include "space/landmarks.h"

namespace skein::runtime {

Network::Network(world::World& world, LinkFields fields)
    : links_(world, fields, space::Landmarks::kMostLinkCost), router_(world.stop) {}

space::Network& Network::router() {
  const uint64_t generation = links_.refresh();
  if (generation_ == generation) return router_;
  const std::scoped_lock lock(updating_);
  if (generation_ != generation) {
    router_.update(links_.links());
    generation_ = generation;
  }
  return router_;
}

}  // namespace skein::runtime
