#include "world/column.h"

#include <cstring>

namespace skein::world {

void Column::reserve(size_t rows) {
  now_.reserve(rows * row_bytes());
  next_ = now_.as<void>();
  rows_ = rows;
}

void Column::detach(size_t rows_to_copy) {
  if (is_detached()) return;
  spare_.reserve(rows_ * row_bytes());
  next_ = spare_.as<void>();
  std::memcpy(next_, now_.as<void>(), rows_to_copy * row_bytes());
}

void Column::undo(size_t row) {
  if (is_detached()) std::memcpy(spare_.as() + row * row_bytes(), now_.as() + row * row_bytes(), row_bytes());
}

void Column::copy_rows(std::span<const int32_t> from, const Buffer& into, size_t first) const {
  visit([&, size = size_t(stride)]<class T>(const T* old) {
    T* to = into.as<T>() + first * size;
    if (size == 1) {
      // Rows move little between ticks, but hop about too much for the processor to see which come next.
      constexpr size_t kTogether = 8, kAhead = 512;
      size_t i = 0;
      for (; i + kAhead < from.size(); i += kTogether) {
        __builtin_prefetch(to + i + kAhead, 1);
        __builtin_prefetch(old + from[i + kAhead]);
        __builtin_prefetch(old + from[i + kAhead - kTogether / 2]);
#pragma GCC unroll 8
        for (size_t j = i; j < i + kTogether; ++j) to[j] = old[from[j]];
      }
      for (; i < from.size(); ++i) to[i] = old[from[i]];
    } else {
      for (size_t i = 0; i < from.size(); ++i) std::memmove(to + i * size, old + from[i] * size, sizeof(T) * size);
    }
  });
}

void Column::commit() {
  if (is_detached()) now_.swap(spare_);
}

}  // namespace skein::world
