// A block's size is a power of two, and its first word says which. A freed block waits in a list for its size, linked
// by its second word. Any other comes from the end of what has been used.
#include "device/heap.h"

#include <bit>

#include "ir/kernel.h"

namespace skein::device {
namespace {

Heap& own_heap() { return *static_cast<Heap*>(*skein_own_word()); }

uint64_t* block_at(Heap& heap, uint32_t offset) {
  return reinterpret_cast<uint64_t*>(&heap) + offset / sizeof(uint64_t);
}

[[noreturn]] void run_out() { ask_for(*own_heap().report, Want::more_memory); }

[[gnu::noinline]] void* allocate(size_t bytes) {
  Heap& heap = own_heap();
  if (bytes > heap.size) run_out();
  const int power = std::bit_width(std::max(bytes, sizeof(uint64_t)) + sizeof(uint64_t) - 1);
  uint32_t offset = heap.freed[power];
  if (offset != 0) {
    heap.freed[power] = uint32_t(block_at(heap, offset)[1]);
  } else {
    if ((uint64_t{1} << power) > heap.size - heap.used) run_out();
    offset = heap.used;
    heap.used += uint32_t{1} << power;
  }
  uint64_t* block = block_at(heap, offset);
  block[0] = power;
  return block + 1;
}

[[gnu::noinline]] void release(void* memory) {
  if (memory == nullptr) return;
  Heap& heap = own_heap();
  uint64_t* block = static_cast<uint64_t*>(memory) - 1;
  block[1] = heap.freed[block[0]];
  heap.freed[block[0]] = uint32_t((block - block_at(heap, 0)) * sizeof(uint64_t));
}

}  // namespace

[[gnu::noinline]] Heap* make_heap(std::byte* memory, uint64_t size, Report* report) {
  if (size < sizeof(Heap)) ask_for(*report, Want::more_memory);
  Heap* heap = new (memory) Heap{.report = report, .size = uint32_t(size), .used = sizeof(Heap)};
  *skein_own_word() = heap;
  return heap;
}

// The compiler leaves room between its numbers for a list for each lane.
std::vector<double>& Heap::scratch(int32_t number) {
  const size_t place = number / ir::kMaxLanes;
  if (place >= lists.size()) lists.resize(place + 1);
  return lists[place];
}

}  // namespace skein::device

void* operator new(size_t bytes) { return skein::device::allocate(bytes); }
void operator delete(void* memory) noexcept { skein::device::release(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { skein::device::release(memory); }

// All that the standard library, or runtime/entries.cpp, throws here is for want of memory.
[[noreturn]] void throw_length_error(const char* what) __asm__("_ZSt20__throw_length_errorPKc");
[[noreturn]] void throw_bad_alloc() __asm__("_ZSt17__throw_bad_allocv");
[[noreturn]] void throw_bad_length() __asm__("_ZSt28__throw_bad_array_new_lengthv");
[[noreturn]] void* allocate_exception(size_t bytes) __asm__("__cxa_allocate_exception");
void throw_length_error(const char* /*what*/) { skein::device::run_out(); }
void throw_bad_alloc() { skein::device::run_out(); }
void throw_bad_length() { skein::device::run_out(); }
void* allocate_exception(size_t /*bytes*/) { skein::device::run_out(); }
