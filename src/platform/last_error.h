#pragma once

#include <cerrno>
#include <system_error>

namespace skein::platform {

/// Why this thread's last call of the system failed.
inline std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace skein::platform
