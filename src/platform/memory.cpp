#include "platform/memory.h"

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>

#include "platform/control_groups.h"

namespace skein::platform {
namespace {

[[maybe_unused]] constexpr size_t kPage = 4096;
[[maybe_unused]] constexpr size_t kHugePage = size_t{2} << 20;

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
  if (bytes < 2 * kHugePage) return;
  std::align(kPage, 1, block, bytes);
  madvise(block, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
}

// Each huge page is asked for alone, since one that is not wholly mapped is refused.
void move_onto_huge_pages([[maybe_unused]] std::vector<const void*> objects) {
#ifdef __linux__
  constexpr int kCollapse = 25;        // MADV_COLLAPSE, from Linux 6.1, which the C library's headers may lack.
  constexpr uintptr_t kWidestGap = 4;  // In huge pages. A wider one is taken to hold something else.
  std::ranges::sort(objects, std::less<>());
  uintptr_t next = 0;
  for (const void* object : objects) {
    const uintptr_t last = reinterpret_cast<uintptr_t>(object) / kHugePage;
    if (last > next + kWidestGap) next = last;
    for (; next <= last; ++next) madvise(reinterpret_cast<void*>(next * kHugePage), kHugePage, kCollapse);
  }
#endif
}

#ifdef __x86_64__
// Several pages are copied side by side, because the processor fetches ahead within each.
void copy_past_caches(void* to, const void* from, size_t bytes) {
  constexpr size_t kLine = 64;
  constexpr size_t kAhead = 4 * kLine;
  constexpr size_t kStretch = 8 * kPage;
  auto* const target = static_cast<std::byte*>(to);
  const auto* const source = static_cast<const std::byte*>(from);
  // A load that followed a store to the same place in another page would wait for it, so all four loads come first.
  const auto copy_line = [&](size_t start) {
    const auto* const in = reinterpret_cast<const __m128i*>(source + start);
    auto* const out = reinterpret_cast<__m128i*>(target + start);
    __builtin_prefetch(source + std::min(start + kAhead, bytes));
    const __m128i first = _mm_loadu_si128(in);
    const __m128i second = _mm_loadu_si128(in + 1);
    const __m128i third = _mm_loadu_si128(in + 2);
    const __m128i fourth = _mm_loadu_si128(in + 3);
    _mm_stream_si128(out, first);
    _mm_stream_si128(out + 1, second);
    _mm_stream_si128(out + 2, third);
    _mm_stream_si128(out + 3, fourth);
  };

  size_t done = std::min(bytes, (kLine - reinterpret_cast<uintptr_t>(to) % kLine) % kLine);
  std::memcpy(target, source, done);
  for (; done + kStretch <= bytes; done += kStretch) {
    for (size_t line = 0; line < kPage; line += kLine)
      for (size_t page = 0; page < kStretch; page += kPage) copy_line(done + page + line);
  }
  _mm_sfence();
  std::memcpy(target + done, source + done, bytes - done);
}
#else
void copy_past_caches(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
#endif

size_t available_memory(const std::string& root) {
  const std::optional<size_t> kibibytes = number_after("MemAvailable:", root + "/proc/meminfo");
  size_t room = kibibytes ? *kibibytes * 1024 : SIZE_MAX;
  for (const ControlGroup& group : control_groups("memory", root)) room = std::min(room, room_in(group));
  return room;
}

}  // namespace skein::platform
