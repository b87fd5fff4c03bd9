#pragma once

#include <string>
#include <vector>

#include "protocol/frame.h"

namespace skein::record {

/// The first thing that differs between two frames that hold every field, such as
/// "kind 'bird', agent 17, field 'vel.x' was 0.5 and is now 0.25". "" if nothing does.
/// Kinds, fields and params are matched by name, so the frames may come from different releases.
[[nodiscard]] std::string first_difference(const protocol::Frame& recorded, const protocol::Frame& now);

/// One value of two frames: `where` is its key, such as "bird/17/vel/x".
struct FieldDifference {
  std::string where;
  std::string first;
  std::string second;
};

/// For each field that differs between two frames that hold every field, its lowest agent that does; and for each kind,
/// the lowest agent that only one of them has. Kinds and fields are matched by name.
[[nodiscard]] std::vector<FieldDifference> field_differences(const protocol::Frame& first,
                                                             const protocol::Frame& second);
[[nodiscard]] std::vector<FieldDifference> param_differences(const protocol::Frame& first,
                                                             const protocol::Frame& second);

}  // namespace skein::record
