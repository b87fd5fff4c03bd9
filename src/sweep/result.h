#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace skein::sweep {

/// What one run of a sweep gave.
struct Result {
  uint64_t key = 0;                                     ///< Plan::key_of.
  std::vector<std::pair<std::string, uint64_t>> files;  ///< Each that the model read, with its checksum.
  std::vector<std::string> metrics;                     ///< Their names, which may depend on params.
  int64_t first_tick = 0;                               ///< Of the rows.
  uint64_t rows = 0;                                    ///< One for each tick, or only the last.
  std::vector<std::optional<double>> values;            ///< Row by row.
  std::vector<std::string> tables;                      ///< For each of the plan's gatherings, as CSV with a header.
  std::string error;                                    ///< On one line; empty if all went well.
  double run_ms = 0;

  bool operator==(const Result&) const = default;
};

/// For the journal and for messages between ranks. Only the same release reads it back.
[[nodiscard]] std::string encode(const Result& result);
/// Nothing for bytes that `encode` did not make, such as a record that was cut short.
[[nodiscard]] std::optional<Result> decode(std::string_view bytes);

[[nodiscard]] uint64_t checksum(std::string_view bytes);

}  // namespace skein::sweep
