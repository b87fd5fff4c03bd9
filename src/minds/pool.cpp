#include "minds/pool.h"

#include <algorithm>

#include "platform/assert.h"

namespace skein::minds {

int32_t Records::add(int32_t length) {
  SKEIN_ASSERT(length > 0);
  if (size_t(length) >= free_.size()) free_.resize(length + 1);
  std::vector<int32_t>& free = free_[length];
  if (!free.empty()) {
    const int32_t record = free.back();
    free.pop_back();
    return record;
  }
  const int32_t head = words_.append(length + 1);
  words_[head] = length;
  return head + 1;
}

void Records::remove(int32_t record) {
  std::fill_n(&words_[record], length(record), 0);
  free_[length(record)].push_back(record);
}

}  // namespace skein::minds
