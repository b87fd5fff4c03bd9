#pragma once

#include <string>

#include "protocol/frame.h"

namespace skein::record {

/// The first thing that differs between two frames that hold every field, such as
/// "kind 'bird', agent 17, field 'vel.x' was 0.5 and is now 0.25". "" if nothing does.
/// Kinds, fields and params are matched by name, so the frames may come from different releases.
[[nodiscard]] std::string first_difference(const protocol::Frame& recorded, const protocol::Frame& now);

}  // namespace skein::record
