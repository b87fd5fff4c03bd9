#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/random.h"
#include "platform/assert.h"
#include "world/filled_vector.h"

namespace skein::world {

/// A hash table from numbers to small values, all in one array. With tens of millions of entries, std::unordered_map
/// takes seconds to grow or to be destroyed, and a run could not be stopped meanwhile.
/// Order:    none can be seen, since it cannot be walked.
/// Lifetime: a reference to a value dies when the next key is added.
template <class Value>
class NumberMap {
 public:
  struct Found {
    Value& value;
    bool is_new;  ///< If so, the value is `Value{}`.
  };

  /// If `stop` is raised while it grows, it throws Stopped and must not be used again.
  explicit NumberMap(const StopFlag& stop) : stop_(stop) {}

  /// Any key will do but the greatest.
  Found find_or_add(uint64_t key) {
    SKEIN_ASSERT(key != kNoKey);
    if (4 * count_ >= 3 * entries_.size()) grow();
    Entry& entry = entries_[place_of(key)];
    const bool is_new = entry.key == kNoKey;
    entry.key = key;
    count_ += is_new ? 1 : 0;
    return {entry.value, is_new};
  }

  /// The key must be there.
  [[nodiscard]] const Value& at(uint64_t key) const {
    const Entry& entry = entries_[place_of(key)];
    SKEIN_ASSERT(entry.key == key);
    return entry.value;
  }

 private:
  static constexpr uint64_t kNoKey = UINT64_MAX;
  static constexpr int kFirstBits = 6;

  struct Entry {
    uint64_t key = kNoKey;
    Value value{};
  };

  // Where the key is, or would go. The hash's high bits pick the place, so growing reads and writes in order.
  [[nodiscard]] size_t place_of(uint64_t key) const {
    size_t place = mix(key) >> (64 - bits_);
    while (entries_[place].key != key && entries_[place].key != kNoKey) place = (place + 1) & (entries_.size() - 1);
    return place;
  }

  void grow() {
    const std::vector<Entry> old = std::move(entries_);
    bits_ = old.empty() ? kFirstBits : bits_ + 1;
    entries_ = filled_vector(size_t{1} << bits_, Entry{}, stop_);
    stop_.for_each(old, [&](const Entry& entry) {
      if (entry.key != kNoKey) entries_[place_of(entry.key)] = entry;
    });
  }

  const StopFlag stop_;
  std::vector<Entry> entries_;
  size_t count_ = 0;
  int bits_ = 0;
};

}  // namespace skein::world
