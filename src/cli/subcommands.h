#pragma once

#include "cli/subcommand.h"

namespace skein::cli {

// Each is defined in the file of its name, and listed in main.cpp.
[[nodiscard]] Subcommand run_subcommand();
[[nodiscard]] Subcommand explain_subcommand();

}  // namespace skein::cli
