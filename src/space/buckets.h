#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace skein::space {

/// Rows sorted into numbered buckets, each of which can move in constant time. Order within a bucket means nothing.
class Buckets {
 public:
  static constexpr int32_t kNone = -1;

  void reset(size_t buckets, size_t rows) {
    heads_.assign(buckets, kNone);
    links_.assign(rows, Link{});
  }

  /// Rows and buckets beyond those there are so far are added. kNone takes the row out.
  void move(int32_t row, int32_t bucket) {
    if (size_t(row) >= links_.size()) links_.resize(row + 1);
    Link& link = links_[row];
    if (link.bucket == bucket) return;
    if (link.bucket != kNone) {
      int32_t& way_in = link.previous == kNone ? heads_[link.bucket] : links_[link.previous].next;
      way_in = link.next;
      if (link.next != kNone) links_[link.next].previous = link.previous;
    }

    link = {bucket};
    if (bucket == kNone) return;
    if (size_t(bucket) >= heads_.size()) heads_.resize(bucket + 1, kNone);
    link.next = heads_[bucket];
    heads_[bucket] = row;
    if (link.next != kNone) links_[link.next].previous = row;
  }

  template <class Visit>
  void for_each(int32_t bucket, Visit visit) const {
    if (size_t(bucket) >= heads_.size()) return;
    for (int32_t row = heads_[bucket]; row != kNone; row = links_[row].next) visit(row);
  }

 private:
  struct Link {
    int32_t bucket = kNone;
    int32_t previous = kNone;
    int32_t next = kNone;
  };
  std::vector<int32_t> heads_;
  std::vector<Link> links_;
};

}  // namespace skein::space
