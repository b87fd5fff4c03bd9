#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/fault.h"

struct sqlite3;
struct sqlite3_stmt;

namespace skein::record {

/// Bytes, where a plain string would be text.
struct Blob {
  std::string_view bytes;
};

class Statement;

/// A connection to an SQLite file that exists, or to a database in memory.
/// Failure: every error, its statements' too, is a Fault that names the file.
/// Lifetime: it outlives its statements.
class Database {
 public:
  enum class Access : uint8_t {
    shared,  ///< With locks, beside any other readers and a writer.
    frozen,  ///< Only to read, and with no locks or journal: for a file that nobody is writing.
  };

  /// Errors call the file `name`.
  Database(const std::string& path, std::string name, Access access = Access::shared);
  /// In memory: new if there are no bytes, and otherwise only to read. They must outlive it.
  Database(Blob contents, std::string name);
  /// Shared if the folder and its disk allow that. Otherwise frozen, unless part of the file is still in a journal.
  [[nodiscard]] static std::unique_ptr<Database> open_to_read(const std::string& path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  void execute(const std::string& sql) const;
  /// For what is worth trying but may fail, as while another program reads the file.
  bool try_to(const char* sql) const noexcept;  // NOLINT(modernize-use-nodiscard)
  /// Commits, unless readers stay in the way for all of `patience`. Then it is false, and the transaction goes on.
  [[nodiscard]] bool try_commit(std::chrono::milliseconds patience) const;
  /// The memory that holds its pages, among them those that are not yet committed.
  [[nodiscard]] size_t cached_bytes() const;
  [[nodiscard]] Statement prepare(const std::string& sql) const;
  /// All of it, as a file would have it.
  [[nodiscard]] std::string bytes() const;

  [[nodiscard]] Fault damaged(std::string_view how) const;

 private:
  friend class Statement;
  void open(const std::string& address, int mode);
  void check(int status) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

/// A prepared statement, which may be run many times.
/// Threads: one at a time.
class Statement {
 public:
  /// Each fills the next parameter.
  Statement& bind(int64_t value);
  Statement& bind(double value);
  Statement& bind(std::string_view text);
  /// The bytes are not copied, and must last until the statement has run.
  Statement& bind(Blob blob);
  Statement& bind(std::nullptr_t);

  /// Binds any values, runs to the end and gets ready to run again.
  template <class... Values>
  void run(const Values&... values) {
    (bind(values), ...);
    while (next()) {
    }
  }
  /// Moves to the next row. After the last it gets ready to run again.
  [[nodiscard]] bool next();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] int64_t integer(int column) const;
  [[nodiscard]] double number(int column) const;
  /// Text or a blob, until the next row.
  [[nodiscard]] std::string_view bytes(int column) const;
  [[nodiscard]] int columns() const;

 private:
  friend class Database;
  Statement(const Database& database, sqlite3_stmt* statement);
  /// SQLite counts them from 1.
  [[nodiscard]] int next_parameter();

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

/// Stands on the first row of a query that must have one, and otherwise throws that `what` is missing.
template <class... Values>
[[nodiscard]] Statement one_row(const Database& database, const char* what, const std::string& sql,
                                const Values&... values) {
  Statement row = database.prepare(sql);
  (row.bind(values), ...);
  if (!row.next() || row.is_null(0)) throw database.damaged(std::string(what) + " is missing");
  return row;
}

/// A name as SQL needs it, whatever it holds.
[[nodiscard]] std::string sql_name(std::string_view name);

}  // namespace skein::record
