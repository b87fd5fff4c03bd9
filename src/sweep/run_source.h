#pragma once

#include <cstddef>
#include <optional>

#include "sweep/result.h"

namespace skein::sweep {

/// Where workers get runs, one at a time as they become free, and leave the results.
/// Threads: any number at once.
class RunSource {
 public:
  RunSource() = default;
  RunSource(const RunSource&) = delete;
  RunSource& operator=(const RunSource&) = delete;
  virtual ~RunSource() = default;

  /// Nothing once there is no more to do.
  [[nodiscard]] virtual std::optional<size_t> take() = 0;
  virtual void give(size_t run, const Result& result) = 0;
};

}  // namespace skein::sweep
