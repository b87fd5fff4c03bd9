#pragma once

#include <deque>

#include "gpu/device.h"

namespace skein::gpu {

/// A world's columns on a GPU. Each resource is current there, at home in the world, or in both places.
/// The world's counts and versions are always true. A copy on the GPU is current while the versions are those that it
/// was made at, so whatever changes the world at home need not say so. But it must first `bring_home` all that it reads
/// or writes; and every field of a kind, if it will change that kind's rows.
class Mirror {
 public:
  /// One column.
  struct Twin {
    explicit Twin(Device& device) : now(device), next(device) {}

    Memory now;
    Memory next;  ///< Where it is written before it is committed.
  };
  /// As those of a world::Kind.
  struct Members {
    explicit Members(Device& device) : ids(device), slots(device), order(device), dead(device), free_slots(device) {}

    Twin ids;
    Twin slots;
    Twin order;
    Memory dead;
    Memory free_slots;
    bool may_have_dead = false;  ///< Whether any of `dead` may be marked.
  };

  Mirror(Device& device, world::World& world) : device_(device), world_(world) {}

  /// These three make it current on the GPU.
  [[nodiscard]] std::deque<Twin>& columns(const world::Field& field);
  [[nodiscard]] Members& members(const world::Kind& kind);
  [[nodiscard]] const int32_t* row_of_slot(const world::Kind& kind);

  [[nodiscard]] bool is_on_gpu(const world::Field& field) const;
  /// Changes whenever the field's columns do.
  [[nodiscard]] static uint64_t stamp(const world::Field& field) { return field.version + field.kind.layout_version; }

  /// Makes the field's second buffers its first.
  void commit(world::Field& field);
  /// Says that the field's first buffers have been written.
  void note_written(world::Field& field);

  /// Puts all of a kind on the GPU, with room for so many more rows.
  void make_room(const world::Kind& kind, int32_t more);
  /// The same, with room to move its rows. Nothing that follows can then fail for want of memory.
  void make_room_to_move(const world::Kind& kind);
  /// Makes row `from[i]` row i, in the ids, the slots and every field.
  void move_rows(const world::Kind& kind, const int32_t* from, int32_t count);
  /// Says that a kind's rows have changed on the GPU.
  void note_rows(world::Kind& kind, const world::Kind::State& rows, int32_t slot_count);

  /// Forgets deaths that were marked, but not committed.
  void revive();

  /// With a field come its kind's members, and those of the kind that its refs point at.
  void bring_home(int resource);

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  struct Standing {
    uint64_t stamp = kNever;
    bool is_only_on_gpu = false;
  };
  struct FieldCopy : Standing {
    std::deque<Twin> columns;
  };
  struct KindCopy : Standing {
    explicit KindCopy(Device& device) : members(device), row_of_slot(device) {}

    Members members;
    Memory row_of_slot;
    uint64_t slots_indexed_at = kNever;
  };

  [[nodiscard]] KindCopy& copy_of(const world::Kind& kind) {
    return kinds_.try_emplace(kind.index, device_).first->second;
  }
  /// Calls `visit(column, twin)` for all that moves with a row.
  template <class Visit>
  void for_moving(const world::Kind& kind, Visit visit);
  void bring_members_home(world::Kind& kind);

  Device& device_;
  world::World& world_;
  std::map<int, FieldCopy> fields_;  ///< By resource.
  std::map<int, KindCopy> kinds_;    ///< By index.
};

/// Of the rows that the kind has.
[[nodiscard]] inline size_t bytes_of(const world::Kind& kind, const world::Column& column) {
  return kind.count() * column.row_bytes();
}

}  // namespace skein::gpu
