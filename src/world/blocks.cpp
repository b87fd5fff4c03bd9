#include "world/blocks.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "platform/memory.h"
#include "world/parallel.h"

namespace skein::world {
namespace {

constexpr size_t kBytesAPiece = size_t{1} << 20;
constexpr size_t kLeastPastCaches = size_t{2} << 20;  // More than the cache of one core holds.
constexpr size_t kLeastShelved = size_t{128} << 10;
constexpr size_t kMostShelved = 32;
// A large block has this share to spare, so that it still fits a kind that has grown a little.
constexpr size_t kSparePart = 16;

void copy_on_all_threads(const std::byte* from, std::byte* to, size_t size) {
  const auto copy_piece = [&](size_t begin, size_t end) {
    if (size >= kLeastPastCaches)
      platform::copy_past_caches(to + begin, from + begin, end - begin);
    else
      std::memcpy(to + begin, from + begin, end - begin);
  };
  if (thread_count() > 1) {
    for_pieces(size, kBytesAPiece, copy_piece, 2);
  } else if (size > 0) {
    copy_piece(0, size);
  }
}

}  // namespace

class BlockCopier::Shelf {
 public:
  // Null if none is of about that size.
  std::unique_ptr<Bytes> take(size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto fits = [&](const auto& spare) { return spare->room_ >= size && spare->room_ <= size + size / 2; };
    const auto found = std::ranges::find_if(spares_, fits);
    if (found == spares_.end()) return nullptr;
    std::unique_ptr<Bytes> taken = std::move(*found);
    spares_.erase(found);
    return taken;
  }

  void put(std::unique_ptr<Bytes> spare) noexcept {
    const std::scoped_lock lock(mutex_);
    if (spares_.size() == kMostShelved) spares_.erase(spares_.begin());
    spares_.push_back(std::move(spare));
  }

  Shelf() { spares_.reserve(kMostShelved); }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Bytes>> spares_;  // The oldest first.
};

void Bytes::copy_to(void* place) const { copy_on_all_threads(data_.get(), static_cast<std::byte*>(place), size_); }

BlockCopier::BlockCopier() : shelf_(std::make_shared<Shelf>()) {}

Block BlockCopier::copy_of(const void* data, size_t size) {
  const bool is_large = size >= kLeastShelved;
  std::unique_ptr<Bytes> bytes = is_large ? shelf_->take(size) : nullptr;
  if (bytes == nullptr) {
    bytes = std::make_unique<Bytes>();
    bytes->room_ = is_large ? size + size / kSparePart : size;
    bytes->data_ = std::make_unique_for_overwrite<std::byte[]>(bytes->room_);  // NOLINT(modernize-avoid-c-arrays)
    platform::prefer_huge_pages(bytes->data_.get(), bytes->room_);
  }
  bytes->size_ = size;
  copy_on_all_threads(static_cast<const std::byte*>(data), bytes->data_.get(), size);
  if (!is_large) return bytes;

  const auto put_back = [shelf = std::weak_ptr(shelf_)](Bytes* released) {
    std::unique_ptr<Bytes> owned(released);
    if (const std::shared_ptr<Shelf> alive = shelf.lock()) alive->put(std::move(owned));
  };
  return {bytes.release(), put_back};
}

}  // namespace skein::world
