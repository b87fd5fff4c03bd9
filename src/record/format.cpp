#include "record/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <locale>
#include <set>

#include "protocol/field_parts.h"

namespace skein::record {
namespace {

// Columns of a model's numbers have no type: SQLite would turn a REAL -0 into 0.
constexpr const char* kFixedTables = R"(
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (path TEXT PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE settings (name TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE script (tick INTEGER NOT NULL, command TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL);
CREATE TABLE commands (tick INTEGER NOT NULL, command TEXT NOT NULL, error TEXT);
CREATE TABLE params (name TEXT NOT NULL, tick INTEGER NOT NULL, value, PRIMARY KEY (name, tick)) WITHOUT ROWID;
CREATE TABLE ticks (tick INTEGER PRIMARY KEY, hash TEXT NOT NULL);
CREATE TABLE nan_metrics (tick INTEGER NOT NULL, metric INTEGER NOT NULL, PRIMARY KEY (tick, metric)) WITHOUT ROWID;
CREATE TABLE frames (tick INTEGER PRIMARY KEY, stopped INTEGER NOT NULL);
CREATE TABLE counts (tick INTEGER NOT NULL, kind TEXT NOT NULL, count INTEGER NOT NULL, next_id INTEGER NOT NULL,
                     PRIMARY KEY (tick, kind)) WITHOUT ROWID;
CREATE TABLE columns (kind TEXT NOT NULL, field TEXT NOT NULL, tick INTEGER NOT NULL, strings BLOB,
                      numbers BLOB NOT NULL, PRIMARY KEY (kind, field, tick));
)";

constexpr const char* kSinceFormat2 = R"(
ALTER TABLE script ADD COLUMN known INTEGER NOT NULL DEFAULT 0;
ALTER TABLE script ADD COLUMN early INTEGER NOT NULL DEFAULT 0;
ALTER TABLE script ADD COLUMN data BLOB;
ALTER TABLE commands ADD COLUMN early INTEGER NOT NULL DEFAULT 0;
ALTER TABLE commands ADD COLUMN data BLOB;
CREATE TABLE answers (tick INTEGER NOT NULL, name TEXT NOT NULL, answer TEXT NOT NULL, failed INTEGER NOT NULL);
CREATE TABLE checkpoints (tick INTEGER PRIMARY KEY, checksum TEXT NOT NULL, state BLOB NOT NULL);
PRAGMA user_version = 2;
)";

// SQLite ignores the case of ASCII letters, and of no others. Stored tables are named by this rule, so it must stay.
std::string as_sqlite_compares(std::string name) {
  std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(name.data(), name.data() + name.size());
  return name;
}

// SQL ignores letter case, and a metric may be called "tick": a name that is taken gains underscores.
class Names {
 public:
  std::string claim(std::string name) {
    while (taken_.contains(as_sqlite_compares(name))) name += '_';
    taken_.insert(as_sqlite_compares(name));
    return sql_name(name);
  }

 private:
  std::set<std::string> taken_{"tick", "_rowid_"};
};

std::string table_sql(const std::string& table, const char* tick, const std::vector<std::string>& columns) {
  constexpr size_t kMostColumns = 1999;  // SQLite allows 2,000, and the tick takes one.
  if (columns.size() > kMostColumns) {
    throw Fault(
        fmt::format("cannot record {}: it has {} columns, and the limit is {}", table, columns.size(), kMostColumns));
  }
  Names names;
  std::string sql = fmt::format("CREATE TABLE {} (tick INTEGER {}", table, tick);
  for (const std::string& column : columns) sql += ", " + names.claim(column);
  return sql + ");\n";
}

}  // namespace

const char* format_2_sql() { return kSinceFormat2; }

std::string tables_sql(const protocol::Schema& schema) {
  std::string sql = std::string(kFixedTables) + kSinceFormat2 + table_sql("metrics", "PRIMARY KEY", schema.metrics);
  const std::vector<std::string> logs = log_tables(schema);
  for (size_t kind = 0; kind < logs.size(); ++kind) {
    if (logs[kind].empty()) continue;
    std::vector<std::string> columns;
    for (const auto& field : schema.kinds[kind].fields) {
      std::ranges::move(number_names(field), std::back_inserter(columns));
    }
    sql += table_sql(logs[kind], "NOT NULL", columns);
  }
  return sql;
}

std::vector<std::string> log_tables(const protocol::Schema& schema) {
  Names names;
  std::vector<std::string> tables;
  tables.reserve(schema.kinds.size());
  for (const auto& kind : schema.kinds) {
    const bool is_log = kind.role == protocol::Role::log;
    tables.push_back(is_log ? names.claim("log_" + kind.name) : "");
  }
  return tables;
}

std::string hash_text(uint64_t hash) { return fmt::format("{:016x}", hash); }

uint64_t whole_number(const Database& database, std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) {
    constexpr size_t kMostShown = 20;
    throw database.damaged(fmt::format("'{}' is not a number", text.substr(0, kMostShown)));
  }
  return value;
}

}  // namespace skein::record
