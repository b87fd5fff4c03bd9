#pragma once

#include <memory>
#include <string>
#include <vector>

#include "protocol/schema.h"
#include "sweep/plan.h"

// A look at the model before any run. A mistake that every run would make is then one error, not a table of them.
namespace skein::sweep {

struct Survey {
  std::shared_ptr<const protocol::Schema> schema;
  std::vector<std::string> files;  ///< Those that it read while loading, by their paths from its folder.
};

/// Loads the model without its varied params or, failing that, with the first value of each. Throws Fault.
[[nodiscard]] Survey survey_model(const Plan& plan);

/// What `Plan::read_values` takes. It warns where a string's value could have been meant as text, but is a range.
/// Throws Fault if the model lacks a varied param.
[[nodiscard]] std::string choose_colons(const Plan& plan, const protocol::Schema& schema);

}  // namespace skein::sweep
