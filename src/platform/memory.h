#pragma once

#include <cstddef>
#include <string>

/// Any thread may call these, and none of them fails.
namespace skein::platform {

/// For a block that has not been written yet: a large one then costs far fewer page faults. It is only a hint, so
/// where there is no such thing it does nothing.
void prefer_huge_pages(void* block, size_t bytes);

/// How many more bytes this process can expect to be given, by the machine and by its container. Where the system
/// does not say, the greatest size_t. `root` stands in front of every path that is read.
[[nodiscard]] size_t available_memory(const std::string& root = "");

}  // namespace skein::platform
