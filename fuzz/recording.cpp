// Changing a file's raw bytes would mostly test SQLite, so the input edits one cell of a sound recording instead:
// which column, which row, how, where, and then the new bytes.
#include "record/recording.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "protocol/csv_tables.h"
#include "record/column_codec.h"
#include "record/database.h"
#include "record/verifier.h"
#include "target.h"

namespace skein::fuzz {
namespace {

namespace fs = std::filesystem;

void edit(const std::string& path, std::string_view input) {
  const auto take = [&] {
    const int64_t byte = input.empty() ? 0 : static_cast<uint8_t>(input[0]);
    input.remove_prefix(input.empty() ? 0 : 1);
    return byte;
  };
  const record::Database database(path, path);
  database.execute("PRAGMA synchronous = OFF");
  static const auto cells = [&] {
    std::vector<std::array<std::string, 3>> all;
    auto row = database.prepare(
        "SELECT t.name, c.name, iif(t.sql LIKE '%WITHOUT ROWID', 'tick', 'rowid') FROM sqlite_schema t, "
        "pragma_table_info(t.name) c WHERE t.type = 'table'");
    while (row.next())
      all.push_back({std::string(row.bytes(0)), record::sql_name(row.bytes(1)), std::string(row.bytes(2))});
    return all;
  }();
  const auto& [table, column, key] = cells[take() % cells.size()];
  const int64_t row = take();
  const int64_t how = take() % 5;
  const int64_t high = take();
  const int64_t at = (high * 256) + take();
  const std::array<std::string, 5> values{"?1", "CAST(?1 AS NUMERIC)", "nullif(?1, ?1)", "?1",
                                          fmt::format("substr({0}, 1, {1}) || ?1 || substr({0}, {1} + 2)", column, at)};
  record::ColumnPacker packer;
  std::vector<double> numbers;
  for (const char byte : input) numbers.push_back(byte / 2.0);
  database.prepare(fmt::format("UPDATE OR REPLACE {} SET {} = {} WHERE {} = {}", table, column, values[how], key, row))
      .run(record::Blob{how == 3 ? packer.pack(numbers) : input});
}

void write_rows(const protocol::Frame& frame, size_t kind) {
  CsvWriter csv;
  for (size_t row = 0; row < frame.kinds[kind].count; ++row)
    protocol::write_cells(csv, frame, static_cast<int>(kind), row);
}

struct Scratch {
  std::string path = fs::temp_directory_path() / fmt::format("skein-fuzz-{}.db", getpid());
  ~Scratch() { unlink(path.c_str()); }
};

}  // namespace

void read(std::string_view input) {
  constexpr const char* kSound = SKEIN_SOURCE_DIR "/tests/record/format-1/run.db";
  static const auto original = record::Recording(kSound).frame(0);
  const Scratch scratch;
  fs::copy_file(kSound, scratch.path, fs::copy_options::overwrite_existing);
  edit(scratch.path, input);

  const record::Recording recording(scratch.path);
  require(std::ssize(recording.hashes()) == recording.last_tick() + 1, "a tick has no hash");
  (void)recording.commands();
  (void)recording.files();
  recording.for_each_metrics([](const protocol::Frame&) {});
  for (const int64_t tick : recording.frame_ticks()) {
    const auto frame = recording.frame(tick);
    (void)record::first_difference(*frame, *original);
    for (size_t kind = 0; kind < frame->kinds.size(); ++kind) write_rows(*frame, kind);
  }
  for (size_t kind = 0; kind < recording.schema()->kinds.size(); ++kind) {
    if (recording.schema()->kinds[kind].role != protocol::Role::log) continue;
    recording.for_each_logged(kind, [&](const protocol::Frame& frame) { write_rows(frame, kind); });
  }
}

}  // namespace skein::fuzz
