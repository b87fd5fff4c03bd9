#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "protocol/frame.h"

namespace skein::run {

/// The metrics and log rows of a series of frames, a column each.
class History {
 public:
  struct Table {
    protocol::FieldValues ticks;
    std::vector<protocol::FieldValues> columns;
    std::vector<std::unordered_map<std::string, size_t>>
        string_numbers;  ///< For each column: where each of its strings is.
  };

  explicit History(const protocol::Schema& schema);

  void add(const protocol::Frame& frame);

  [[nodiscard]] const Table& metrics() const { return metrics_; }
  [[nodiscard]] const Table& log(int kind) const { return logs_.at(kind); }

 private:
  Table metrics_;
  std::vector<Table> logs_;  // As the schema's kinds.
};

}  // namespace skein::run
