#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/schema.h"

namespace skein::sweep {

/// What a colon means in a param's values. Each is a letter, by which rank 0 tells the others.
enum class Colons : char {
  ranges = 'r',  ///< An item that starts with a number and a colon must be FROM:TO:STEP.
  text = 't',    ///< No item is a range.
  either = 'e',  ///< An item is a range if it is a sound one that does not look like a time or a date.
};

/// Only a string can hold a colon. If its default or one of its choices does, then that is what colons are for.
[[nodiscard]] Colons colons_for(const protocol::ParamInfo& param);

/// The values of "A,B,C", in which "\," and "\:" are a plain comma and colon. A range is counted in decimal, so it
/// includes TO, and "0.1:0.3:0.1" ends in exactly "0.3". Throws UsageError, with the cause, for a list that is wrong.
[[nodiscard]] std::vector<std::string> axis_values(std::string_view text, Colons colons);

/// The first item that `axis_values` takes for a range, or "".
[[nodiscard]] std::string_view first_range(std::string_view text, Colons colons);

/// The first value alone, for a param of unknown type. What is not a sound range is text, so it never throws.
[[nodiscard]] std::string first_value(std::string_view text, Colons colons);

}  // namespace skein::sweep
