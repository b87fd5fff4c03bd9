#pragma once

#include "cli/subcommand.h"

namespace skein::cli {

// Each is defined in the file of its name, and listed in main.cpp.
[[nodiscard]] Subcommand generate_subcommand(const std::vector<Subcommand>& all);
[[nodiscard]] Subcommand new_subcommand();
[[nodiscard]] Subcommand run_subcommand();
[[nodiscard]] Subcommand view_subcommand();
[[nodiscard]] Subcommand explain_subcommand();
[[nodiscard]] Subcommand replay_subcommand();
[[nodiscard]] Subcommand resume_subcommand();
[[nodiscard]] Subcommand diff_subcommand();
[[nodiscard]] Subcommand export_subcommand();
[[nodiscard]] Subcommand sweep_subcommand();
[[nodiscard]] Subcommand build_subcommand();

}  // namespace skein::cli
