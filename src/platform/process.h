#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skein::platform {

/// A number that no other process on this machine has now, for the names of drafts.
[[nodiscard]] int64_t process_id();

/// Shows an address in the desktop's browser, which outlives this process. Where there is none, nothing happens.
void open_in_browser(const std::string& url);

/// Empty if it is not set.
[[nodiscard]] std::string_view environment_variable(const char* name);

}  // namespace skein::platform
