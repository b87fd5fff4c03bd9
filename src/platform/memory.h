#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// Any thread may call these, and none of them fails.
namespace skein::platform {

/// For a block that has not been written yet: a large one then costs far fewer page faults. It is only a hint, so
/// where there is no such thing it does nothing.
void prefer_huge_pages(void* block, size_t bytes);

/// For many small objects that are in use: moves the memory around and between them onto huge pages, so that going
/// through them all misses the TLB far less. It changes no address, takes about a millisecond a megabyte, and does
/// nothing where the system cannot.
void move_onto_huge_pages(std::vector<const void*> objects);

/// As memcpy, for bytes that no cache would hold until they are next read. What they replace is then never fetched.
void copy_past_caches(void* to, const void* from, size_t bytes);

/// How many more bytes this process can expect to be given, by the machine and by its container. Where the system
/// does not say, the greatest size_t. `root` stands in front of every path that is read.
[[nodiscard]] size_t available_memory(const std::string& root = "");

}  // namespace skein::platform
