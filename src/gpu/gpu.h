#pragma once

#include "gpu/field_totals.h"
#include "gpu/indexes.h"

namespace skein::gpu {

/// Where a rule's agents put off their effects and births. It grows when they ask, and every rule uses it in turn.
struct Logs {
  explicit Logs(Device& device) : effect_memory(device), birth_memory(device) {}

  device::Effects effects{};
  device::Births births{};
  Memory effect_memory;
  Memory birth_memory;
};

/// All that one simulation keeps on a GPU.
/// Threads: one at a time.
struct Gpu {
  /// Throws Fault if there is no GPU.
  explicit Gpu(runtime::Runtime& runtime) : runtime(runtime) {}

  runtime::Runtime& runtime;
  const std::unique_ptr<Device> owned = open_device();
  Device& device = *owned;
  Mirror mirror{device, runtime.world};
  Sorter sorter{device};
  Indexes indexes{device, mirror, sorter, runtime};
  FieldTotals field_totals{device, mirror, runtime};
  Logs logs{device};

  // Room that any pass may use.
  Memory parcel{device};
  Memory heaps{device};
  Memory shares{device};
  Memory terms{device};
  Groups effect_groups{device};
  std::map<int, Groups> newborns;  ///< By kind.
};

}  // namespace skein::gpu
