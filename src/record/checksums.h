#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/frame.h"
#include "record/database.h"

// What guards the parts of a recording that neither zstd's checksums nor the world's hash do. They are part of the
// file format: see docs/recording-format.md.
namespace skein::record {

/// The columns of each table that `checksum_of_inputs` covers, ready for SELECT or RETURNING.
inline constexpr const char* kSummedOfFiles = "'files', path, bytes";
inline constexpr const char* kSummedOfScript = "'script', rowid, tick, command, file, line, known, early, data";

/// Runs a statement, and adds up a hash of each row that it gives. So a total can follow the rows that come and go.
[[nodiscard]] uint64_t sum_of_rows(Statement& rows);

/// Of how the model is loaded, its files, and the commands that wait.
[[nodiscard]] uint64_t checksum_of_inputs(const Database& database);

/// Ties a checkpoint's bytes to what its frame has besides agents.
[[nodiscard]] uint64_t checksum_of_checkpoint(const protocol::Frame& frame, std::string_view bytes);

}  // namespace skein::record
