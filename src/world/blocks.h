#pragma once

#include <memory>
#include <span>

namespace skein::world {

/// Bytes that were copied from a column, and never change.
class Bytes {
 public:
  template <class T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data_.get()), size_ / sizeof(T)};
  }
  /// On all threads, if they are many.
  void copy_to(void* place) const;

 private:
  friend class BlockCopier;

  std::unique_ptr<std::byte[]> data_;  // NOLINT(modernize-avoid-c-arrays): a vector would be filled with zeros first
  size_t size_ = 0;
  size_t room_ = 0;
};

using Block = std::shared_ptr<const Bytes>;

/// Makes blocks. The system takes longer to hand out fresh memory than a copy takes, so it keeps the memory of a few
/// large blocks that have been let go, for the next.
/// Threads:  one at a time. Any may let go of a block.
/// Lifetime: blocks may outlive it.
class BlockCopier {
 public:
  BlockCopier();

  /// Throws std::bad_alloc.
  [[nodiscard]] Block copy_of(const void* data, size_t size);

 private:
  class Shelf;
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace skein::world
