#include "world/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <new>
#include <string>
#include <utility>

namespace skein::world {
namespace {

constexpr size_t kLine = 64, kMargin = 128, kPage = 4096, kHugePage = size_t{2} << 20;

std::byte* aligned_up(void* address, size_t to) {
  return static_cast<std::byte*>(address) + (-reinterpret_cast<uintptr_t>(address) & (to - 1));
}

// The number after `label` in a file of the kernel's, or `otherwise`.
size_t number_in(const char* path, const std::string& label, size_t otherwise) {
  std::ifstream file(path);
  for (std::string word; !label.empty() && file >> word && word != label;) {
  }
  size_t number = 0;
  return file >> number ? number : otherwise;
}

}  // namespace

void prefer_huge_pages(void* block, size_t bytes) {
  if (bytes >= 2 * kHugePage) madvise(aligned_up(block, kPage), bytes - kPage, MADV_HUGEPAGE);
}

Buffer::~Buffer() { std::free(block_); }

void Buffer::reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  // Columns that start alike within a page would fight over the same lines of the cache.
  static std::atomic<size_t> made{0};
  const size_t skew = bytes < kPage * 4 ? 0 : made++ * 5 * kLine % kPage;
  void* block = std::calloc(bytes + skew + kLine + 2 * kMargin, 1);
  if (block == nullptr) throw std::bad_alloc();
  prefer_huge_pages(block, bytes);
  void* data = aligned_up(block, kLine) + kMargin + skew;
  if (capacity_ > 0) std::memcpy(data, data_, capacity_);
  std::free(std::exchange(block_, block));
  data_ = data;
  capacity_ = bytes;
}

void Buffer::swap(Buffer& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(block_, other.block_);
  std::swap(capacity_, other.capacity_);
}

size_t available_memory() {
  const size_t machine = number_in("/proc/meminfo", "MemAvailable:", SIZE_MAX / 1024) * 1024;
  const size_t allowed = number_in("/sys/fs/cgroup/memory.max", "", SIZE_MAX);
  return std::min(machine, allowed - std::min(allowed, number_in("/sys/fs/cgroup/memory.stat", "anon", 0)));
}

}  // namespace skein::world
