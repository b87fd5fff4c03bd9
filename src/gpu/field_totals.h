#pragma once

#include "device/scene.h"
#include "gpu/mirror.h"

namespace skein::gpu {

/// Sums, least and greatest of fields, each taken wherever its column is, and kept until that changes.
class FieldTotals {
 public:
  /// A resource, a component and a world::Reduction.
  using Name = device::Want::Numbers;

  FieldTotals(Device& device, Mirror& mirror, const runtime::Runtime& runtime)
      : device_(device), mirror_(mirror), runtime_(runtime), tallies_(device), sums_(device) {}

  /// What world::reduce gives. `is_for_metric` says that the last tick's metrics may soon want theirs again.
  [[nodiscard]] double of(const Name& name, bool is_for_metric);

 private:
  struct Kept {
    uint64_t stamp = UINT64_MAX;
    double value = 0;
    double last_metric_tick = -HUGE_VAL;
  };

  [[nodiscard]] const world::Field& field_of(const Name& name) const { return *runtime_.world.field_of(name[0]); }
  void take_on_gpu(std::span<const Name> names);

  Device& device_;
  Mirror& mirror_;
  const runtime::Runtime& runtime_;
  Memory tallies_;
  Memory sums_;
  std::map<Name, Kept> kept_;
};

}  // namespace skein::gpu
