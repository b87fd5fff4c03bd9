#pragma once

#include <string>
#include <vector>

#include "protocol/schema.h"

namespace skein::run {

/// A kind or a log, and where to write it. Here and for every other output, the file "-" is standard output.
struct TableFile {
  std::string table;
  std::string file;
};
using TableFiles = std::vector<TableFile>;

/// The index of a kind, or of a log, in the schema. These throw a Fault that lists those there are.
int find_kind(const protocol::Schema& schema, const std::string& name);
int find_log(const protocol::Schema& schema, const std::string& name);

}  // namespace skein::run
