#pragma once

#include "engine/simulation_state.h"

namespace skein::engine {

struct Snapshot {
  std::shared_ptr<const Start> start;
  world::Image world;
  Standing standing;
};

}  // namespace skein::engine
