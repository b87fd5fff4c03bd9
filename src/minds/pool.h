#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace skein::minds {

/// A growing array of plain values that never move. It is made of chunks, each twice as long as the last.
/// Assigning to one keeps the chunks that it has, so addresses that were taken before a snapshot hold after a restore.
/// Threads: one may append while others use the values that were there.
template <class T>
class Pool {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Pool() = default;
  /// A copy has all its chunks in one block, since a snapshot makes several.
  Pool(const Pool& other) {
    if (other.size_ == 0) return;
    const int chunks = chunk_of(other.size_ - 1) + 1;
    allocate(0, chunks);
    *this = other;
  }
  Pool& operator=(const Pool& other) {
    if (&other == this) return *this;
    other.for_each_chunk(
        [&](int chunk, size_t used) { std::memcpy(reach(chunk), other.start(chunk), used * sizeof(T)); });
    size_ = other.size_;
    return *this;
  }
  ~Pool() = default;

  [[nodiscard]] int32_t size() const { return size_; }
  [[nodiscard]] T& operator[](int32_t at) { return start(chunk_of(at))[at - first_of(chunk_of(at))]; }
  [[nodiscard]] const T& operator[](int32_t at) const { return start(chunk_of(at))[at - first_of(chunk_of(at))]; }

  /// Adds so many blank values side by side, and gives the place of the first. Throws std::bad_alloc.
  int32_t append(int32_t count = 1) {
    while (room_in_chunk() < count) fill(room_in_chunk());
    const int32_t first = size_;
    fill(count);
    return first;
  }

  /// The place of the value at an address, or -1 if none is there.
  [[nodiscard]] int32_t place_of(uint64_t address) const {
    for (int chunk = std::min(chunk_of(size_), kChunks - 1); chunk >= 0; --chunk) {  // The last hold the most.
      const auto used = size_t(std::min(size_, first_of(chunk + 1)) - first_of(chunk));
      const uint64_t offset = address - std::bit_cast<uint64_t>(start(chunk));
      if (offset < used * sizeof(T))
        return offset % sizeof(T) == 0 ? first_of(chunk) + int32_t(offset / sizeof(T)) : -1;
    }
    return -1;
  }

 private:
  static constexpr int32_t kFirstChunk = 64;
  static constexpr int kChunks = 24;

  static int chunk_of(int32_t at) { return int(std::bit_width(uint32_t(at) / kFirstChunk + 1)) - 1; }
  static int32_t first_of(int chunk) { return (kFirstChunk << chunk) - kFirstChunk; }
  [[nodiscard]] T* start(int chunk) const { return starts_[chunk]; }
  [[nodiscard]] int32_t room_in_chunk() const { return first_of(chunk_of(size_) + 1) - size_; }

  void allocate(int first, int end) {
    const auto count = size_t(first_of(end) - first_of(first));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    blocks_[first] = std::make_unique_for_overwrite<std::byte[]>(count * sizeof(T));
    for (int chunk = first; chunk < end; ++chunk)
      starts_[chunk] = reinterpret_cast<T*>(blocks_[first].get()) + (first_of(chunk) - first_of(first));
  }

  T* reach(int chunk) {
    if (chunk >= kChunks) throw std::bad_alloc();
    if (start(chunk) == nullptr) allocate(chunk, chunk + 1);
    return start(chunk);
  }

  void fill(int32_t count) {
    const int chunk = chunk_of(size_);
    std::uninitialized_value_construct_n(reach(chunk) + (size_ - first_of(chunk)), count);
    size_ += count;
  }

  template <class Visit>
  void for_each_chunk(Visit visit) const {
    for (int chunk = 0; first_of(chunk) < size_; ++chunk)
      visit(chunk, size_t(std::min(size_, first_of(chunk + 1)) - first_of(chunk)));
  }

  std::array<T*, kChunks> starts_{};
  std::array<std::unique_ptr<std::byte[]>, kChunks> blocks_;  ///< By the first chunk in each.
  int32_t size_ = 0;
};

/// The number that names nothing in a Slab or in Records.
constexpr int32_t kNothing = 0;

/// Values that come and go, each known by a number while it stays. No result may depend on those.
template <class T>
class Slab {
 public:
  Slab() { values_.append(); }

  /// More than any number.
  [[nodiscard]] int32_t size() const { return values_.size(); }
  [[nodiscard]] T& operator[](int32_t number) { return values_[number]; }
  [[nodiscard]] const T& operator[](int32_t number) const { return values_[number]; }

  int32_t add(const T& value) {
    if (free_.empty()) free_.push_back(values_.append());
    const int32_t number = free_.back();
    free_.pop_back();
    values_[number] = value;
    return number;
  }

  void remove(int32_t number) {
    values_[number] = {};
    free_.push_back(number);
  }

 private:
  Pool<T> values_;
  std::vector<int32_t> free_;
};

/// Runs of words, of any length, that come and go. Each is known by the place of its first, after a word for its
/// length.
class Records {
 public:
  /// Its words are 0.
  int32_t add(int32_t length);
  void remove(int32_t record);

  [[nodiscard]] double* operator[](int32_t record) { return &words_[record]; }
  [[nodiscard]] const double* operator[](int32_t record) const { return &words_[record]; }
  [[nodiscard]] int32_t length(int32_t record) const { return int32_t(words_[record - 1]); }
  /// With the lengths, and zeros where no record is.
  [[nodiscard]] const Pool<double>& words() const { return words_; }

 private:
  Pool<double> words_;
  std::vector<std::vector<int32_t>> free_;  ///< By length.
};

}  // namespace skein::minds
