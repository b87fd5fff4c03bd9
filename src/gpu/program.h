#pragma once

#include <set>

#include "gpu/gpu.h"
#include "lower/lower.h"

namespace skein::gpu {

/// A rule as a GPU runs it: a module whose agents act all at once, or a metric.
/// Lifetime: once it is loaded, no longer than that Gpu.
class Program {
 public:
  /// What its passes have asked for so far, and so get from the start.
  struct Needs {
    std::set<int> grids;
    std::set<std::pair<int, int>> member_lists;
    std::set<int> walls;
    std::set<FieldTotals::Name> field_totals;
    size_t heap_bytes = 0;
  };

  /// Throws lower::NotCompiled, with the reason, if it cannot run there; and whatever else `lower::lower` does.
  explicit Program(lower::Request request);

  [[nodiscard]] const lower::Lowered& lowered() const { return lowered_; }
  /// Reads the captured values again. False if it must be made anew.
  [[nodiscard]] bool refresh();

  /// Whether it has too many symbols and inputs for a device::RunRule.
  [[nodiscard]] bool is_wide() const;
  /// Gets its code, if it has none yet.
  void load(Gpu& gpu);
  /// Null until it is loaded.
  [[nodiscard]] Device::Function function() const { return function_; }
  /// Where a captured list is on the GPU.
  [[nodiscard]] const double* list(Gpu& gpu, ir::CapturedList name);

  Needs needs;

 private:
  struct List {
    explicit List(Device& device) : memory(device) {}

    Memory memory;
    std::vector<double> numbers;  ///< As they were uploaded.
    bool is_checked = false;      ///< Against what was last captured.
  };

  lower::Lowered lowered_;
  Device::Function function_ = nullptr;
  std::map<int, List> lists_;
};

}  // namespace skein::gpu
