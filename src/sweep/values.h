#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skein::sweep {

/// The values of "A,B,C", where any item may be "FROM:TO:STEP". A range is counted in decimal, so it includes TO and
/// "0.1:0.3:0.1" ends in exactly "0.3". Throws UsageError, with the cause, for anything else.
[[nodiscard]] std::vector<std::string> axis_values(std::string_view text);

}  // namespace skein::sweep
