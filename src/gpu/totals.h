#pragma once

#include "gpu/launcher.h"

namespace skein::gpu {

/// Launches until nothing more is wanted, and gives the last report. If that still has a want, it could not be met.
/// If a launch on the way fails or is halted, it gives that one's.
[[nodiscard]] device::Report launch_until_content(Gpu& gpu, Launcher& launcher);

}  // namespace skein::gpu
