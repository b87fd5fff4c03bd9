#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace skein::platform {

/// A number that no other process on this machine has now, for the names of drafts.
[[nodiscard]] int64_t process_id();

/// Shows an address in the desktop's browser, which outlives this process. Where there is none, nothing happens.
void open_in_browser(const std::string& url);

/// Runs a program, found as a shell would find it, with our standard streams, and waits for it.
/// Gives why it could not be started, and otherwise sets whether it has ended with status 0.
[[nodiscard]] std::error_code run_program(std::vector<std::string> command, bool& has_succeeded);

/// Empty if it is not set.
[[nodiscard]] std::string_view environment_variable(const char* name);

}  // namespace skein::platform
