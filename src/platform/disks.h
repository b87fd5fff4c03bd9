#pragma once

#include <cstdint>
#include <filesystem>

namespace skein::platform {

/// Whether a file or folder is on a disk that other machines may share, so that memory mapped from it is not the same
/// for all who map it. The portable form, and the answer when the system cannot say, is the cautious one: true.
[[nodiscard]] bool is_on_network_disk(const std::filesystem::path& path);

/// The same, of the number by which Linux's statfs names a file system.
[[nodiscard]] bool is_network_file_system(uint32_t type);

}  // namespace skein::platform
