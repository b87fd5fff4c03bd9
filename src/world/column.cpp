#include "world/column.h"

#include <algorithm>
#include <cstring>

#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::world {
namespace {

void copy_on_all_threads(const Buffer& from, const Buffer& to, size_t bytes) {
  constexpr size_t kPiece = size_t{128} << 10;
  for_pieces(bytes, kPiece,
             [&](size_t begin, size_t end) { std::memcpy(to.as() + begin, from.as() + begin, end - begin); });
}

}  // namespace

void Column::reserve(size_t rows) {
  now_.reserve(rows * row_bytes());
  next_ = now_.as<void>();
  rows_ = rows;
}

void Column::detach(size_t rows_to_copy) {
  SKEIN_ASSERT(rows_to_copy <= rows_);
  if (is_detached()) return;
  spare_.reserve(rows_ * row_bytes());
  next_ = spare_.as<void>();
  copy_on_all_threads(now_, spare_, rows_to_copy * row_bytes());
}

void Column::copy_in_place(std::span<const int32_t> rows, const Buffer& from, const Buffer& into) const {
  visit([&]<class T>(const T* /*data*/) {
    const auto size = size_t(stride);
    for (const int32_t row : rows) std::copy_n(from.as<T>() + row * size, size, into.as<T>() + row * size);
  });
}

void Column::detach_rows(std::span<const int32_t> rows) {
  if (is_detached()) return;
  detach(0);
  copy_in_place(rows, now_, spare_);
}

void Column::commit_rows(std::span<const int32_t> rows) {
  if (is_detached()) copy_in_place(rows, spare_, now_);
  abandon();
}

void Column::undo(size_t row) {
  if (is_detached()) std::memcpy(spare_.as() + row * row_bytes(), now_.as() + row * row_bytes(), row_bytes());
}

void Column::copy_rows(std::span<const int32_t> from, const Buffer& into, size_t first) const {
  SKEIN_ASSERT(first + from.size() <= rows_);
  visit([&]<class T>(const T* old) {
    const auto size = size_t(stride);
    T* to = into.as<T>() + first * size;
    if (size == 1) {
#pragma GCC unroll 4
      for (const int32_t row : from) {
        *to = old[row];
        ++to;
      }
    } else {
      for (size_t i = 0; i < from.size(); ++i) std::memmove(to + i * size, old + from[i] * size, sizeof(T) * size);
    }
  });
}

void Column::close_up_through(Buffer& spare, std::span<const int32_t> from, size_t first) {
  constexpr size_t kPiece = 8192;
  SKEIN_ASSERT(!is_detached());
  copy_on_all_threads(now_, spare, first * row_bytes());
  for_pieces(from.size(), kPiece,
             [&](size_t begin, size_t end) { copy_rows(from.subspan(begin, end - begin), spare, first + begin); });
  now_.swap(spare);
  next_ = now_.as<void>();
}

void Column::commit() {
  if (is_detached()) now_.swap(spare_);
}

}  // namespace skein::world
