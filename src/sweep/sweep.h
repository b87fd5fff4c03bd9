#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sweep/journal.h"
#include "sweep/plan.h"

namespace skein::sweep {

struct Outcome {
  Progress progress;
  std::string first_error;  ///< In the plan's order.
};

/// Does every run of a plan, on all cores and on any ranks that were launched with this process, and writes the table
/// to `output` ("-" is standard output), and the plan's gatherings. Their bytes depend on neither. Until all are whole,
/// finished runs are kept in `output` + ".partial", where a later call finds them. `on_progress` is called once before
/// any run and then often, on this thread. Only rank 0 has an outcome. Failure: throws Fault if the model does not
/// load, lacks a varied param, or a file cannot be written; and UsageError if the plan makes no sense.
[[nodiscard]] std::optional<Outcome> run_sweep(Plan plan, const std::string& output,
                                               const std::function<void(const Progress&)>& on_progress);

}  // namespace skein::sweep
