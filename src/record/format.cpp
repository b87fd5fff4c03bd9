#include "record/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "record/database.h"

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

// SQL ignores letter case, and a metric may be called "tick": a name that is taken gains underscores.
class Names {
 public:
  std::string claim(std::string name) {
    std::string lower = name;
    for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    for (; !taken_.insert(lower).second; lower += '_') name += '_';
    return sql_name(name);
  }

 private:
  std::set<std::string> taken_{"tick", "_rowid_"};
};

std::string table_sql(const std::string& table, const char* tick, const std::vector<std::string>& columns) {
  constexpr size_t kMostColumns = 1999;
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

std::string tables_sql(const protocol::Schema& schema) {
  std::string sql = kFixedTables + table_sql("metrics", "PRIMARY KEY", schema.metrics);
  const std::vector<std::string> logs = log_tables(schema);
  for (size_t kind = 0; kind < logs.size(); ++kind) {
    if (logs[kind].empty()) continue;
    std::vector<std::string> columns;
    for (const auto& field : schema.kinds[kind].fields)
      std::ranges::move(number_names(field), std::back_inserter(columns));
    sql += table_sql(logs[kind], "NOT NULL", columns);
  }
  return sql;
}

std::vector<std::string> log_tables(const protocol::Schema& schema) {
  Names names;
  std::vector<std::string> tables;
  tables.reserve(schema.kinds.size());
  for (const auto& kind : schema.kinds)
    tables.push_back(kind.role == protocol::Role::log ? names.claim("log_" + kind.name) : "");
  return tables;
}

std::vector<std::string> number_names(const protocol::FieldInfo& field) {
  std::vector<std::string> names;
  for (int i = 0; i < field.width(); ++i) {
    std::string& name = names.emplace_back(field.name);
    if (field.length > 0) name += fmt::format(".{}", (i / field.components) + 1);
    if (field.components > 1) name += fmt::format(".{}", "xyz"[i % field.components]);
  }
  return names;
}

std::string hash_text(uint64_t hash) { return fmt::format("{:016x}", hash); }

}  // namespace skein::record
