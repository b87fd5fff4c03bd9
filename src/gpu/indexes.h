#pragma once

#include "gpu/mirror.h"
#include "gpu/sorter.h"

namespace skein::gpu {

/// The neighbour grids and lists of members on a GPU. Each is built when it is asked for, if what it rests on has
/// changed, and holds until that changes again.
/// Order: just that of space::NeighbourGrid and runtime::MemberLists.
class Indexes {
 public:
  Indexes(Device& device, Mirror& mirror, Sorter& sorter, runtime::Runtime& runtime)
      : device_(device), mirror_(mirror), sorter_(sorter), runtime_(runtime), scratch_(device) {}

  /// The kind must have a place in a space.
  [[nodiscard]] device::Grid grid(const world::Kind& kind);
  /// Puts the kind's rows in an order that has neighbours side by side.
  void arrange(world::Kind& kind);
  /// `resource` is a ref field of the kind, or a kind of cells in its space.
  [[nodiscard]] device::MemberLists member_lists(const world::Kind& kind, int resource);

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  struct Grid {
    uint64_t stamp = kNever;
    bool is_arranged = false;
    space::GridShape shape;
    std::deque<Groups> levels;
    std::deque<Memory> centres;  ///< By axis, for cells, which store no position.
  };
  struct Lists {
    explicit Lists(Device& device) : groups(device), lists(device) {}

    uint64_t stamp = kNever;
    int32_t group_count = 0;
    Groups groups;
    Memory lists;
  };

  [[nodiscard]] space::GridShape::Axes axes_of(const world::Kind& kind);
  [[nodiscard]] Grid& fresh_grid(const world::Kind& kind);
  void build(const world::Kind& kind, int resource, Lists& lists);

  Device& device_;
  Mirror& mirror_;
  Sorter& sorter_;
  runtime::Runtime& runtime_;
  Memory scratch_;
  std::map<int, Grid> grids_;                   ///< By kind.
  std::map<std::pair<int, int>, Lists> lists_;  ///< By kind and resource.
};

}  // namespace skein::gpu
