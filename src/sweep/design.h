#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/schema.h"

namespace skein::sweep {

/// Combinations of params that are listed one by one, such as the points of a Latin hypercube.
struct Design {
  std::vector<std::string> params;
  std::vector<std::string> values;  ///< Row by row, as `--set` would be given them.
  std::vector<uint64_t> seeds;      ///< One for each row, or none.
  size_t rows = 1;                  ///< No design is as one row that sets nothing.
};

/// Reads a table that has a column for each param, and perhaps one called `seed`. The params' types settle what the
/// cells mean; with no schema, the cells themselves do. Throws a Fault that names the line of `file`.
[[nodiscard]] Design read_design(std::string_view bytes, const std::string& file, const protocol::Schema* schema);

/// Throws a Fault that suggests a name, if the model has no such param.
[[nodiscard]] const protocol::ParamInfo& param_named(const protocol::Schema& schema, const std::string& name);

}  // namespace skein::sweep
