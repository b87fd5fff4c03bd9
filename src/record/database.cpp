#include "record/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

namespace skein::record {
namespace {

namespace fs = std::filesystem;

constexpr int kBusyMilliseconds = 5000;

std::string frozen_uri(const fs::path& file) {
  std::string uri = "file://";
  for (const char letter : file.string()) {
    const bool is_special = letter == '%' || letter == '?' || letter == '#';
    uri += is_special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return uri + "?immutable=1";
}

// The journal beside a file, if it has one that holds anything.
std::optional<fs::path> journal_beside(const std::string& path) {
  std::error_code error;
  const std::string file = fs::canonical(path, error);
  for (const char* suffix : {"-wal", "-journal"}) {
    const uintmax_t size = fs::file_size(file + suffix, error);
    if (!error && size > 0) return file + suffix;
  }
  return std::nullopt;
}

}  // namespace

Database::Database(const std::string& path, std::string name, Access access)
    : name_(std::move(name)), connection_(nullptr, sqlite3_close) {
  // Even a reader asks to write, so that it can tidy up after a killed recorder. An absolute path is never a URI.
  std::string address = fs::absolute(path);
  int mode = SQLITE_OPEN_READWRITE;
  if (access == Access::frozen) {
    address = frozen_uri(address);
    mode = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
  }
  open(address, mode);
}

Database::Database(Blob contents, std::string name) : name_(std::move(name)), connection_(nullptr, sqlite3_close) {
  open(":memory:", SQLITE_OPEN_READWRITE);
  if (contents.bytes.empty()) return;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): SQLite is told only to read them.
  void* const start = const_cast<char*>(contents.bytes.data());
  const auto size = static_cast<sqlite3_int64>(contents.bytes.size());
  check(sqlite3_deserialize(connection_.get(), "main", static_cast<unsigned char*>(start), size, size,
                            SQLITE_DESERIALIZE_READONLY));
}

void Database::open(const std::string& address, int mode) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(address.c_str(), &opened, mode | SQLITE_OPEN_FULLMUTEX, nullptr);
  connection_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, kBusyMilliseconds);
  // Nothing that a file from elsewhere defines gets to run.
  for (const int feature :
       {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(opened, feature, 0, nullptr);
  }
}

// A file that was last written with a write-ahead log says so in its header. To read it, SQLite then has to make files
// beside it and map one of them, which a read-only folder or a network disk may refuse. Some disks refuse locks too.
std::unique_ptr<Database> Database::open_to_read(const std::string& path) {
  auto database = std::make_unique<Database>(path, path);
  const int status = sqlite3_exec(database->connection_.get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
  const bool cannot_share = status == SQLITE_READONLY || status == SQLITE_CANTOPEN || status == SQLITE_IOERR;
  if (!cannot_share) {
    database->check(status);
    return database;
  }

  database.reset();
  if (const std::optional<fs::path> journal = journal_beside(path)) {
    throw Fault(fmt::format("part of this recording is still in {}, which cannot be merged here\n"
                            "Copy both files to a local folder that you can write to.",
                            journal->filename().string()),
                {path});
  }
  return std::make_unique<Database>(path, path, Access::frozen);
}

Database::~Database() = default;

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

bool Database::try_to(const char* sql) const noexcept {
  return sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK;
}

bool Database::try_commit(std::chrono::milliseconds patience) const {
  sqlite3_busy_timeout(connection_.get(), static_cast<int>(patience.count()));
  const int status = sqlite3_exec(connection_.get(), "COMMIT", nullptr, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), kBusyMilliseconds);
  if (status == SQLITE_BUSY) return false;
  check(status);
  return true;
}

size_t Database::cached_bytes() const {
  int now = 0;
  int highest = 0;
  sqlite3_db_status(connection_.get(), SQLITE_DBSTATUS_CACHE_USED, &now, &highest, 0);
  return static_cast<size_t>(now);
}

Statement Database::prepare(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  return {*this, statement};
}

std::string Database::bytes() const {
  sqlite3_int64 size = 0;
  const std::unique_ptr<void, void (*)(void*)> copy(sqlite3_serialize(connection_.get(), "main", &size, 0),
                                                    sqlite3_free);
  if (!copy) throw std::bad_alloc();
  return {static_cast<const char*>(copy.get()), static_cast<size_t>(size)};
}

Fault Database::damaged(std::string_view how) const {
  return Fault(fmt::format("this recording is damaged: {}", how), {name_});
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const int latest = errno;
  const int system_error = sqlite3_system_errno(connection_.get());
  const std::string reason = std::generic_category().message(system_error != 0 ? system_error : latest);
  switch (sqlite3_extended_errcode(connection_.get())) {
    case SQLITE_IOERR_LOCK:
    case SQLITE_IOERR_RDLOCK:
      throw Fault("this disk lacks the file locks that SQLite needs\nRecord on another, and copy the file afterwards.",
                  {name_});
    case SQLITE_IOERR_SHMMAP:
      throw Fault("this disk cannot hold a write-ahead log: " + reason + "\nSet SKEIN_JOURNAL=rollback.", {name_});
    default: break;
  }
  switch (status) {
    case SQLITE_FULL: throw Fault("the disk is full", {name_});
    case SQLITE_IOERR: throw Fault("the disk failed or is full: " + reason, {name_});
    case SQLITE_CANTOPEN: throw Fault("cannot open this file: " + reason, {name_});
    case SQLITE_NOTADB: throw Fault("this is not a Skein recording", {name_});
    case SQLITE_READONLY: throw Fault("this file or its folder is read-only", {name_});
    case SQLITE_BUSY: throw Fault("another program has locked this file", {name_});
    case SQLITE_TOOBIG: throw Fault("one column of a frame, or a checkpoint, is over the limit of 1 GB", {name_});
    default: throw damaged(sqlite3_errmsg(connection_.get()));
  }
}

Statement::Statement(const Database& database, sqlite3_stmt* statement)
    : database_(&database), statement_(statement, sqlite3_finalize) {}

int Statement::next_parameter() {
  ++bound_;
  return bound_;
}

Statement& Statement::bind(int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), next_parameter(), value));
  return *this;
}

Statement& Statement::bind(double value) {
  database_->check(sqlite3_bind_double(statement_.get(), next_parameter(), value));
  return *this;
}

Statement& Statement::bind(std::string_view text) {
  const char* const start = text.empty() ? "" : text.data();  // A null pointer would bind NULL.
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
  database_->check(
      sqlite3_bind_text64(statement_.get(), next_parameter(), start, text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
  return *this;
}

Statement& Statement::bind(Blob blob) {
  const char* const start = blob.bytes.empty() ? "" : blob.bytes.data();
  database_->check(sqlite3_bind_blob64(statement_.get(), next_parameter(), start, blob.bytes.size(), SQLITE_STATIC));
  return *this;
}

Statement& Statement::bind(std::nullptr_t) {
  database_->check(sqlite3_bind_null(statement_.get(), next_parameter()));
  return *this;
}

bool Statement::next() {
  const int status = sqlite3_step(statement_.get());
  if (status == SQLITE_ROW) return true;
  bound_ = 0;
  sqlite3_reset(statement_.get());
  database_->check(status);
  return false;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

double Statement::number(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const void* const start = sqlite3_column_blob(statement_.get(), column);
  return {static_cast<const char*>(start), static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

int Statement::columns() const { return sqlite3_column_count(statement_.get()); }

std::string sql_name(std::string_view name) {
  std::string out = "\"";
  for (const char letter : name) {
    if (letter == '"') out += '"';
    out += letter == '\0' ? '_' : letter;  // A zero byte would end the SQL.
  }
  return out + '"';
}

}  // namespace skein::record
