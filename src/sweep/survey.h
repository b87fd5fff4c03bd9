#pragma once

#include <memory>
#include <string>
#include <vector>

#include "protocol/schema.h"
#include "sweep/plan.h"

namespace skein::sweep {

struct Survey {
  std::shared_ptr<const protocol::Schema> schema;
  std::vector<std::string> files;  ///< Those that it read while loading, by their paths from its folder.
  std::string colons;              ///< What `Plan::read_values` was given.
};

/// Looks at the model before any run, so that a mistake that every run would make is one error and not a table of them.
/// It loads the model without its varied params or, failing that, with the first value of each. With the params' types
/// it then completes the plan: its start, its design and its axes' values.
/// Throws Fault, or UsageError if the plan makes no sense.
[[nodiscard]] Survey survey_model(Plan& plan);

}  // namespace skein::sweep
