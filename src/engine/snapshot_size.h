#pragma once

#include <cstddef>

#include "engine/simulation.h"

namespace skein::engine {

/// About how much memory a snapshot holds that `earlier` does not share. That may be null, or of any other model.
[[nodiscard]] size_t bytes_beyond(const Snapshot& snapshot, const Snapshot* earlier);

}  // namespace skein::engine
