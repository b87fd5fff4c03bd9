#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "space/link.h"
#include "world/world.h"

namespace skein::runtime {

/// The fields that make a kind's agents links. The two refs are to one kind, the nodes.
struct LinkFields {
  const world::Field& from;
  const world::Field& to;
  const world::Field* cost;  ///< Without one, each costs 1.
  bool both_ways;
};

/// What a number field holds for one row.
[[nodiscard]] double number_at(const world::Field& field, size_t row);
/// Whether it is from 0 to `most`, or infinite.
[[nodiscard]] bool is_cost(double number, double most);

/// The living links of a kind that have two living ends, by id. Nodes are numbered by their slots.
/// Threads: any number may refresh and read while nothing changes the fields, or the members of either kind.
class LinkTable {
 public:
  LinkTable(world::World& world, LinkFields fields, double most_cost);

  /// Reads the links again if they may have changed. Returns a number that rises whenever `links` does change.
  uint64_t refresh();

  [[nodiscard]] const space::Links& links() const { return links_; }
  [[nodiscard]] int32_t slot_of(int32_t link) const { return slots_[link]; }
  /// The slot of the first whose cost is not one, or kNoSlot. Such links are left out.
  [[nodiscard]] int32_t bad_slot() const { return bad_slot_; }

 private:
  void read();

  LinkFields fields_;
  world::Kind& nodes_;
  double most_cost_;
  space::Links links_;
  std::vector<int32_t> slots_;
  int32_t bad_slot_ = world::kNoSlot;
  uint64_t generation_ = 0;
  std::mutex reading_;
  // What the world's counts were when it was last read.
  std::atomic<uint64_t> versions_{UINT64_MAX};
  std::atomic<int64_t> turnover_{0};
};

}  // namespace skein::runtime
