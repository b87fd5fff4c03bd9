#pragma once

#include <string>

#include "run/summary.h"

namespace skein::cli {

/// What is printed after a run that ended well: a few lines for people, or the one line of `--json`.
[[nodiscard]] std::string summary_text(const run::Summary& summary, bool json);

/// A time to three figures or so, in the unit that suits it: "840 ns", "6.81 ms", "3 min 12 s".
[[nodiscard]] std::string duration_text(double ms);

}  // namespace skein::cli
