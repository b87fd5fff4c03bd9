#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "world/world.h"

namespace skein::runtime {

/// A kind's rows in groups, for while nobody moves, is born or dies, and no ref changes. A group is those whose ref
/// holds one slot, or those who stand on one cell.
/// Order:    by id within each group.
/// Threads:  any number may refresh it and ask it while the kind does not change.
/// Lifetime: a list holds until a refresh finds that the kind has changed.
class MemberLists {
 public:
  /// `resource` is a ref field of the kind, or a kind of cells in its space.
  MemberLists(const world::World& world, world::Kind& kind, int resource);

  [[nodiscard]] bool are_for(int kind, int resource) const { return kind == kind_index_ && resource == resource_; }
  /// Builds the lists if they are out of date. May throw Stopped or std::bad_alloc.
  void refresh() {
    if (built_at_.load(std::memory_order_acquire) != stamp()) build();
  }
  /// The number of members of a group, then their rows. `group` is a slot, or a cell's row.
  [[nodiscard]] const double* of(int32_t group) const {
    const size_t start = size_t(group) < groups_ ? starts_.as<int32_t>()[group] : kEmpty;
    return lists_.as<double>() + start;
  }

 private:
  static constexpr uint64_t kNever = UINT64_MAX;
  static constexpr int32_t kEmpty = 0;  ///< Where the list of no members is.

  struct Member {
    int32_t group;
    int32_t row;
  };
  struct Part {
    size_t first_member;
    size_t first_number;  ///< In `lists_`.
  };

  /// Both versions only rise, so their sum changes whenever either does.
  [[nodiscard]] uint64_t stamp() const { return kind_.layout_version + field_.version; }
  void build();
  void find_groups(size_t begin, size_t end);
  void sort_into_parts();
  [[nodiscard]] size_t groups_in(size_t part) const;
  [[nodiscard]] bool is_sparse(size_t part) const;
  void make_lists(size_t part);

  const int kind_index_;
  const int resource_;
  const world::World& world_;
  world::Kind& kind_;
  const world::Kind* const cells_;  ///< Null where the field is a ref.
  const world::Field& field_;
  std::atomic<uint64_t> built_at_{kNever};
  size_t groups_ = 0;
  world::Buffer starts_;  ///< By group.
  world::Buffer lists_;

  // For building.
  std::mutex building_;
  int part_bits_ = 0;        ///< A part is so many bits' worth of groups.
  std::vector<Part> parts_;  ///< And one more, for where the last ends.
  std::vector<uint32_t> places_;
  world::Buffer by_id_;
  world::Buffer by_part_;
};

/// All of a world's MemberLists, which last as long as it does. Any thread may use it.
class MemberListStore {
 public:
  explicit MemberListStore(const world::World& world) : world_(world) {}

  [[nodiscard]] MemberLists& find_or_add(int kind, int resource);

 private:
  const world::World& world_;
  std::mutex mutex_;
  std::deque<MemberLists> all_;
};

}  // namespace skein::runtime
