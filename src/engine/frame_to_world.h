#pragma once

#include <functional>

#include "protocol/frame.h"
#include "world/world.h"

// Both fill a world that has only just been loaded, from a frame with every field. They throw Fault if it does not fit.
namespace skein::engine {

/// For a frame of the same model.
void fill_world(world::World& world, const protocol::Schema& schema, const protocol::Frame& frame);

/// For one of an earlier form of it. Kinds and fields go by their names; those that are new stay as they are, and so do
/// the fields that `is_left_out`.
void carry_over_world(world::World& world, const protocol::Schema& schema, const protocol::Frame& frame,
                      const std::function<bool(const world::Field&)>& is_left_out);

/// The slot of the agent with an id, or 0 if it is dead.
[[nodiscard]] int32_t slot_by_id(world::Kind& kind, double id);

}  // namespace skein::engine
