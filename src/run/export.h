#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "record/recording.h"
#include "run/tables.h"

namespace skein::run {

struct ExportRequest {
  std::string recording;
  std::string metrics;  ///< A file for every tick's metrics, or empty.
  TableFiles logs;
  TableFiles frames;                             ///< A kind's agents in every stored frame.
  TableFiles dumps;                              ///< A kind's agents in one.
  std::optional<int64_t> tick;                   ///< The frame for `dumps`. Empty: the last.
  std::function<void(const std::string&)> warn;  ///< May be empty.
};

/// Writes tables of a recording as CSV. Each file is replaced only when it is whole. It runs none of the model.
/// Failure: throws Fault or UsageError. Every name and file is checked before any is touched.
void export_tables(const ExportRequest& request);

/// Throws a Fault that names the nearest stored frames, unless this tick has one.
void check_has_frame(const record::Recording& recording, int64_t tick);

}  // namespace skein::run
