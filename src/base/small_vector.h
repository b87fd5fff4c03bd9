#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "platform/assert.h"

namespace skein {

/// A list of plain values that allocates nothing while it has at most `kInside`.
/// Lifetime: pointers to its values die when it grows, and when it is moved.
template <class T, uint32_t kInside>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  SmallVector() = default;
  SmallVector(std::initializer_list<T> values) { assign(values.begin(), values.end()); }
  SmallVector(const T* first, const T* last) { assign(first, last); }
  SmallVector(size_t count, T value) { resize(count, value); }
  SmallVector(const SmallVector& other) { *this = other; }
  SmallVector(SmallVector&& other) noexcept { *this = std::move(other); }
  ~SmallVector() = default;

  SmallVector& operator=(const SmallVector& other) {
    if (&other != this) assign(other.begin(), other.end());
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    inside_ = other.inside_;
    outside_ = std::move(other.outside_);
    size_ = std::exchange(other.size_, 0);
    room_ = std::exchange(other.room_, kInside);
    return *this;
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() { return outside_ ? outside_.get() : inside_.data(); }
  [[nodiscard]] const T* begin() const { return outside_ ? outside_.get() : inside_.data(); }
  [[nodiscard]] T* end() { return begin() + size_; }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  [[nodiscard]] T& operator[](size_t place) {
    SKEIN_ASSERT(place < size_);
    return begin()[place];
  }
  [[nodiscard]] const T& operator[](size_t place) const {
    SKEIN_ASSERT(place < size_);
    return begin()[place];
  }
  [[nodiscard]] T back() const { return (*this)[size_ - 1]; }

  /// They must not be its own.
  void assign(const T* first, const T* last) {
    size_ = 0;
    reserve(last - first);
    T* const values = begin();
    for (const T* each = first; each != last; ++each) values[each - first] = *each;
    size_ = uint32_t(last - first);
  }
  void resize(size_t count, T value = {}) {
    reserve(count);
    if (count > size_) std::fill(end(), begin() + count, value);
    size_ = uint32_t(count);
  }
  void push_back(T value) {
    reserve(size_ + 1);
    *end() = value;
    ++size_;
  }
  void push_front(T value) {
    push_back(value);
    std::rotate(begin(), end() - 1, end());
  }
  void pop_back() {
    SKEIN_ASSERT(size_ > 0);
    --size_;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) { return std::ranges::equal(a, b); }
  friend auto operator<=>(const SmallVector& a, const SmallVector& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  void reserve(size_t count) {
    if (count > room_) [[unlikely]]
      grow(std::max<size_t>(count, 2 * size_t{room_}));
  }
  [[gnu::noinline]] void grow(size_t room) {
    auto larger = std::make_unique_for_overwrite<T[]>(room);  // NOLINT(modernize-avoid-c-arrays)
    std::copy(begin(), end(), larger.get());
    outside_ = std::move(larger);
    room_ = uint32_t(room);
  }

  std::array<T, kInside> inside_{};
  std::unique_ptr<T[]> outside_;  // NOLINT(modernize-avoid-c-arrays): a vector would make this half as large again.
  uint32_t size_ = 0;
  uint32_t room_ = kInside;
};

}  // namespace skein
