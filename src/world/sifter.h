#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "world/parallel.h"

namespace skein::world {

/// Makes a list of some of a long run of things, in their order, on all threads.
/// Each piece of the run lists its own, and then copies them to where the lists before it end.
class Sifter {
 public:
  /// `sift(begin, end, to)` writes the entries for things `begin` to `end` from `to` on, and gives their number. It has
  /// room for one a thing, and may read that part of `list` if it reads each entry before it writes as many.
  /// Gives the length of the list, which needs room for `count`. May throw std::bad_alloc.
  template <class Sift>
  size_t run(size_t count, int32_t* list, const Sift& sift) {
    constexpr size_t kFewestPieces = 4;
    const size_t size = piece_size(kPiece);
    const size_t pieces = (count + size - 1) / size;
    if (pieces < kFewestPieces) return sift(0, count, list);

    room_.resize(count);
    starts_.assign(pieces + 1, 0);
    for_pieces(count, size,
               [&](size_t begin, size_t end) { starts_[begin / size + 1] = sift(begin, end, &room_[begin]); });
    for (size_t piece = 0; piece < pieces; ++piece) starts_[piece + 1] += starts_[piece];
    for_pieces(count, size, [&](size_t begin, size_t) {
      const size_t piece = begin / size;
      std::copy_n(&room_[begin], starts_[piece + 1] - starts_[piece], list + starts_[piece]);
    });
    return starts_[pieces];
  }

 private:
  static constexpr size_t kPiece = 16384;

  std::vector<int32_t> room_;
  std::vector<size_t> starts_;
};

}  // namespace skein::world
