#pragma once

#include <string>
#include <vector>

#include "protocol/frame.h"

namespace skein::protocol {

/// The lengths of an array and of the arrays in it, the outermost first. Empty for any other field.
[[nodiscard]] std::vector<int> sides_of(const FieldInfo& field);

/// Whether it holds the lengths of the list field that follows it.
[[nodiscard]] bool is_list_length(const FieldInfo& field);

/// How many of a field's numbers are in use in one row: all, unless it is a list.
[[nodiscard]] size_t numbers_in_use(const Frame& frame, size_t kind, size_t field, size_t row);

/// The names of a field's numbers, in order: "age", "pos.x", "doors.2.x", "heat.3.1".
[[nodiscard]] std::vector<std::string> number_names(const FieldInfo& field);

}  // namespace skein::protocol
