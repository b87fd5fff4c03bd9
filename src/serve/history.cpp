#include "serve/history.h"

namespace skein::serve {

void History::add(int64_t tick, const std::vector<std::optional<double>>& metrics) {
  if (!rows_.empty() && tick < rows_.back().tick + spacing_) return;
  if (rows_.size() == kMostRows) {
    for (size_t row = 1; row < kMostRows / 2; ++row) rows_[row] = std::move(rows_[2 * row]);
    rows_.resize(kMostRows / 2);
    spacing_ *= 2;
  }
  rows_.push_back({tick, metrics});
}

History::News History::read(Cursor& cursor) const {
  // Once the spacing has changed, the rows that the reader has are the wrong ones.
  const size_t from = cursor.spacing == spacing_ ? cursor.rows : 0;
  cursor = {spacing_, rows_.size()};
  return {from, {rows_.begin() + static_cast<std::ptrdiff_t>(from), rows_.end()}};
}

}  // namespace skein::serve
