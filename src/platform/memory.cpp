#include "platform/memory.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>

#include "platform/control_groups.h"

namespace skein::platform {
namespace {

std::optional<size_t> next_number(std::istream& file) {
  size_t number = 0;
  file >> number;
  if (!file) return std::nullopt;
  return number;
}

std::optional<size_t> number_after(const std::string& label, const std::string& path) {
  std::ifstream file(path);
  std::string word;
  while (file && word != label) file >> word;
  return next_number(file);
}

// Cached files are given up on demand, so only the group's own pages count against its limit.
size_t room_in(const ControlGroup& group) {
  std::ifstream limit_file(group.folder + (group.version == 2 ? "/memory.max" : "/memory.limit_in_bytes"));
  const std::optional<size_t> limit = next_number(limit_file);
  if (!limit) return SIZE_MAX;
  const size_t used =
      number_after(group.version == 2 ? "anon" : "total_rss", group.folder + "/memory.stat").value_or(0);
  return *limit - std::min(*limit, used);
}

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  constexpr size_t kPage = 4096;
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes < 2 * kHugePage) return;
  std::align(kPage, 1, block, bytes);
  madvise(block, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
}

size_t available_memory(const std::string& root) {
  const std::optional<size_t> kibibytes = number_after("MemAvailable:", root + "/proc/meminfo");
  size_t room = kibibytes ? *kibibytes * 1024 : SIZE_MAX;
  for (const ControlGroup& group : control_groups("memory", root)) room = std::min(room, room_in(group));
  return room;
}

}  // namespace skein::platform
