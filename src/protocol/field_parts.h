#pragma once

#include <string>
#include <vector>

#include "protocol/schema.h"

namespace skein::protocol {

/// The lengths of an array and of the arrays in it, the outermost first. Empty for any other field.
[[nodiscard]] std::vector<int> sides_of(const FieldInfo& field);

/// The names of a field's numbers, in order: "age", "pos.x", "doors.2.x", "heat.3.1".
[[nodiscard]] std::vector<std::string> number_names(const FieldInfo& field);

}  // namespace skein::protocol
