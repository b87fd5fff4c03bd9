#pragma once

#include <cstdint>
#include <span>

#include "world/buffer.h"

namespace skein::world {

/// In the order of ir::Memory.
enum class Storage : uint8_t { f64, f32, i32, u8 };

/// One component of a field, for every row. An array has `stride` elements a row.
/// Lifetime: pointers to its elements die at `reserve`, `commit` and `close_up_through`.
///           The cells that hold them never move.
class Column {
 public:
  Column(Storage storage, int stride, double initial) : storage(storage), stride(stride), initial(initial) {}

  const Storage storage;
  const int stride;
  const double initial;

  /// Calls `visit` with a pointer to the elements, of their own type.
  template <class Visit>
  decltype(auto) visit(Visit&& visit) const {
    switch (storage) {
      case Storage::f64: return visit(now_.as<double>());
      case Storage::f32: return visit(now_.as<float>());
      case Storage::i32: return visit(now_.as<int32_t>());
      default: return visit(now_.as<uint8_t>());
    }
  }
  template <class T = std::byte>
  [[nodiscard]] T* as() const {
    return now_.as<T>();
  }
  [[nodiscard]] double get(size_t index) const {
    return visit([&](auto* data) { return double(data[index]); });
  }
  void set(size_t index, double value) {
    visit([&](auto* data) { data[index] = std::remove_pointer_t<decltype(data)>(value); });
  }
  /// The same two for the second buffer, which is the first unless the column is detached.
  [[nodiscard]] double get_next(size_t index) const {
    return visit([&]<class T>(T* /*data*/) { return double(static_cast<T*>(next_)[index]); });
  }
  void set_next(size_t index, double value) {
    visit([&]<class T>(T* /*data*/) { static_cast<T*>(next_)[index] = T(value); });
  }
  [[nodiscard]] size_t row_bytes() const {
    return visit([](auto* data) { return sizeof(*data); }) * stride;
  }

  /// Keeps the contents. Throws std::bad_alloc.
  void reserve(size_t rows);

  /// Sends writes through `next_cell` to a second buffer, so that readers see the old values until `commit`.
  /// That buffer starts with the first `rows_to_copy` rows.
  void detach(size_t rows_to_copy);
  [[nodiscard]] bool is_detached() const { return next_ != now_.as<void>(); }
  /// Forgets what was written to one row since `detach`.
  void undo(size_t row);
  /// Writes the old rows named in `from` to the second buffer, as the rows that start at `first`.
  void gather(std::span<const int32_t> from, size_t first) { copy_rows(from, spare_, first); }
  /// The same in place, for rows that ascend and start no earlier than `first`.
  void close_up(std::span<const int32_t> from, size_t first) { copy_rows(from, now_, first); }
  /// Keeps the first `first` rows, and after them those named in `from`, on all threads. They are written to `spare`,
  /// which then changes places with the column's own memory. It must have room for `bytes_reserved`.
  void close_up_through(Buffer& spare, std::span<const int32_t> from, size_t first);
  [[nodiscard]] size_t bytes_reserved() const { return rows_ * row_bytes(); }
  /// Makes the second buffer the first, if it is detached.
  void commit();
  /// These two do the same as `detach` and `commit` where only some rows will be written, or read, through `next_cell`.
  void detach_rows(std::span<const int32_t> rows);
  void commit_rows(std::span<const int32_t> rows);
  /// Forgets all that was written since `detach`.
  void abandon() { next_ = now_.as<void>(); }

  /// Where the pointers for reading and for writing are kept.
  [[nodiscard]] void* const* cell() const { return now_.cell(); }
  [[nodiscard]] void* const* next_cell() const { return &next_; }

 private:
  void copy_rows(std::span<const int32_t> from, const Buffer& into, size_t first) const;
  void copy_in_place(std::span<const int32_t> rows, const Buffer& from, const Buffer& into) const;

  Buffer now_;
  Buffer spare_;
  void* next_ = now_.as<void>();
  size_t rows_ = 0;  ///< How many there is room for.
};

}  // namespace skein::world
