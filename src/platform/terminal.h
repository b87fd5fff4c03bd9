#pragma once

namespace skein::platform {

/// Whether a person is watching standard error, so that a line may be drawn over. False where that cannot be told.
[[nodiscard]] bool stderr_is_terminal();

}  // namespace skein::platform
