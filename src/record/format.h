#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/schema.h"
#include "record/database.h"

// What the writer and the reader of recordings agree on. docs/recording-format.md is the promise.
namespace skein::record {

inline constexpr int64_t kApplicationId = 0x536B6569;  // "Skei"
/// Raised only by a change that older readers would misread. New tables, columns and keys need none.
inline constexpr int64_t kFormatVersion = 2;
/// Where a field's name would be, for the column of ids.
inline constexpr const char* kIdsField = "";

/// The SQL that makes the tables of format 1 into those of format 2.
[[nodiscard]] const char* format_2_sql();

/// The SQL that makes every table for this schema. Throws Fault if a log or the metrics need too many columns.
[[nodiscard]] std::string tables_sql(const protocol::Schema& schema);

/// The name of each log's table, by kind and ready for SQL; "" for kinds that are not logs.
[[nodiscard]] std::vector<std::string> log_tables(const protocol::Schema& schema);

/// Sixteen hexadecimal digits.
[[nodiscard]] std::string hash_text(uint64_t hash);

inline constexpr int kDecimal = 10;
inline constexpr int kHexadecimal = 16;
/// Throws that the recording is damaged unless the text is such a number.
[[nodiscard]] uint64_t whole_number(const Database& database, std::string_view text, int base);

}  // namespace skein::record
