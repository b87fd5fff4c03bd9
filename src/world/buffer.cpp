#include "world/buffer.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "platform/memory.h"

namespace skein::world {
namespace {

constexpr size_t kLine = 64;
constexpr size_t kMargin = 128;
constexpr size_t kPage = 4096;

std::byte* first_whole_line(void* block) {
  const size_t past_a_line = reinterpret_cast<uintptr_t>(block) % kLine;
  return static_cast<std::byte*>(block) + (kLine - past_a_line) % kLine;
}

// Large columns that start alike within a page would fight over the same lines of the cache. So each starts a few
// lines after the last; an odd step comes to every line of a page in the end.
size_t next_skew(size_t bytes) {
  constexpr size_t kStep = 5 * kLine;
  static std::atomic<size_t> made{0};
  if (bytes < 4 * kPage) return 0;
  const size_t earlier = made.fetch_add(1);
  return earlier * kStep % kPage;
}

}  // namespace

Buffer::~Buffer() { std::free(block_); }

void Buffer::reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  const size_t skew = next_skew(bytes);
  void* block = std::calloc(bytes + skew + kLine + 2 * kMargin, 1);
  if (block == nullptr) throw std::bad_alloc();
  platform::prefer_huge_pages(block, bytes);

  void* data = first_whole_line(block) + kMargin + skew;
  if (capacity_ > 0) std::memcpy(data, data_, capacity_);
  std::free(block_);
  block_ = block;
  data_ = data;
  capacity_ = bytes;
}

void Buffer::swap(Buffer& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(block_, other.block_);
  std::swap(capacity_, other.capacity_);
}

}  // namespace skein::world
