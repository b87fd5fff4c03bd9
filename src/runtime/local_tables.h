#pragma once

#include <memory>

#include "runtime/entries.h"

namespace skein::runtime {

/// The memory of the tables that one thread's kernel makes as it runs, and needs only until it returns.
/// Lifetime: tables go in the reverse of the order in which they came, by `release`.
/// Failure:  `make` throws std::bad_alloc.
class LocalTables : public TableForm {
 public:
  /// So many zeros. Unless `cell_size` is 0, the first are a head.
  double* make(int words, int cell_size);
  /// Those of the table whose head has this word. They move at the next `make`.
  [[nodiscard]] Entries& operator[](int body) { return bodies_[body].entries; }
  [[nodiscard]] const Entries& operator[](int body) const { return bodies_[body].entries; }

  [[nodiscard]] int32_t mark() const { return used_; }
  /// Frees all that was made since the mark. One from before a mind paused may lie past the end.
  void release(int32_t mark);

 private:
  using Chunk = std::array<double, kMostWords>;

  struct Body {
    int32_t made_at = 0;  ///< The mark just before its table.
    Entries entries;
  };

  std::vector<std::unique_ptr<Chunk>> chunks_;
  int32_t used_ = 0;  ///< Words, over all chunks.
  std::vector<Body> bodies_;
  size_t bodies_used_ = 0;
};

}  // namespace skein::runtime
