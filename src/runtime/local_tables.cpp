#include "runtime/local_tables.h"

#include <algorithm>
#include <new>

#include "platform/assert.h"

namespace skein::runtime {

double* LocalTables::make(int words, int cell_size) {
  SKEIN_ASSERT(words >= (cell_size > 0 ? kHead : 1) && words <= kMostWords);
  const int32_t made_at = used_;
  if (made_at > INT32_MAX - 2 * kMostWords) throw std::bad_alloc();
  const int room = kMostWords - used_ % kMostWords;
  if (words > room) used_ += room;
  if (size_t(used_ / kMostWords) == chunks_.size()) chunks_.push_back(std::make_unique<Chunk>());
  double* table = chunks_[used_ / kMostWords]->data() + used_ % kMostWords;
  std::fill_n(table, words, 0);
  used_ += words;
  if (cell_size == 0) return table;

  if (bodies_used_ == bodies_.size()) bodies_.emplace_back();
  Body& body = bodies_[bodies_used_];
  body.made_at = made_at;
  body.entries.reset(table, cell_size);
  table[kBody] = double(bodies_used_);
  ++bodies_used_;
  return table;
}

void LocalTables::release(int32_t mark) {
  used_ = std::min(used_, mark);
  while (bodies_used_ > 0 && bodies_[bodies_used_ - 1].made_at >= mark) --bodies_used_;
}

}  // namespace skein::runtime
