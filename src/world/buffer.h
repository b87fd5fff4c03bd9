#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace skein::world {

/// Growable memory that kernels and Lua reach through the address of its pointer.
/// It is never null, starts as zeros, and has 128 spare bytes at both ends, so vectors may be read around any element.
class Buffer {
 public:
  Buffer() { reserve(1); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  /// Keeps the contents. Throws std::bad_alloc.
  void reserve(size_t bytes);
  void swap(Buffer& other) noexcept;

  template <class T = std::byte>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data_);
  }
  /// Where the pointer is kept. It stays put when the memory moves.
  [[nodiscard]] void* const* cell() const { return &data_; }

 private:
  void* data_ = nullptr;
  void* block_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace skein::world
