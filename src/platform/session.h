#pragma once

namespace skein::platform {

/// Whether this process belongs to a terminal's session, even with all its streams sent elsewhere.
/// False on a system that has no such thing.
[[nodiscard]] bool has_controlling_terminal();

}  // namespace skein::platform
