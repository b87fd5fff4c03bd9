// Changing a file's raw bytes would mostly test SQLite, so the input edits one cell of a sound recording instead:
// which file, which column, which row, how, where, and then the new bytes.
#include "record/recording.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <random>

#include "protocol/csv_tables.h"
#include "record/column_codec.h"
#include "record/database.h"
#include "record/verifier.h"
#include "target.h"

namespace skein::fuzz {
namespace {

namespace fs = std::filesystem;

// The next byte of the input, or 0 if it has run out.
int64_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<uint8_t>(input[0]);
  input.remove_prefix(1);
  return byte;
}

struct StoredColumn {
  std::string table;
  std::string name;
  std::string key;  // The column that picks a row.
};

std::vector<StoredColumn> columns_of(const record::Database& database) {
  std::vector<StoredColumn> all;
  auto row = database.prepare(
      "SELECT t.name, c.name, iif(t.sql LIKE '%WITHOUT ROWID', 'tick', 'rowid') FROM sqlite_schema t, "
      "pragma_table_info(t.name) c WHERE t.type = 'table'");
  while (row.next()) {
    all.push_back({std::string(row.bytes(0)), record::sql_name(row.bytes(1)), std::string(row.bytes(2))});
  }
  return all;
}

enum class Edit : uint8_t { bytes, number, null, packed_numbers, splice };
constexpr int kEdits = 5;

// The SQL for a cell's new value, where ?1 is the new bytes.
std::string new_value(Edit how, const std::string& column, int64_t at) {
  switch (how) {
    case Edit::number: return "CAST(?1 AS NUMERIC)";
    case Edit::null: return "nullif(?1, ?1)";
    case Edit::splice: return fmt::format("substr({0}, 1, {1}) || ?1 || substr({0}, {1} + 2)", column, at);
    default: return "?1";
  }
}

void edit(const std::string& path, std::string_view input) {
  const record::Database database(path, path);
  database.execute("PRAGMA synchronous = OFF");
  const std::vector<StoredColumn> columns = columns_of(database);

  const StoredColumn& column = columns[take_byte(input) % columns.size()];
  const int64_t row = take_byte(input);
  const auto how = static_cast<Edit>(take_byte(input) % kEdits);
  const int64_t high = take_byte(input);
  const int64_t low = take_byte(input);
  const std::string value = new_value(how, column.name, (high * 256) + low);

  // Halves of either sign give whole numbers and fractions alike.
  std::vector<double> numbers;
  for (const char byte : input) numbers.push_back(static_cast<int8_t>(byte) / 2.0);
  record::ColumnPacker packer;
  const std::string update =
      fmt::format("UPDATE OR REPLACE {} SET {} = {} WHERE {} = {}", column.table, column.name, value, column.key, row);
  database.prepare(update).run(record::Blob{how == Edit::packed_numbers ? packer.pack(numbers) : input});
}

void write_rows(const protocol::Frame& frame, size_t kind) {
  CsvWriter csv;
  for (size_t row = 0; row < frame.kinds[kind].count; ++row)
    protocol::write_cells(csv, frame, static_cast<int>(kind), row);
}

// Whatever gets past a save's checksums must be as it was written.
void require_unharmed(const record::Recording& edited, const record::Recording& sound) {
  edited.check_inputs();
  const auto inputs_of = [](const record::Recording& save) {
    std::vector<std::string> waiting;
    for (const protocol::Command& command : save.waiting(save.last_tick())) waiting.push_back(command_text(command));
    const std::string checkpoint = save.checkpoint(*save.frame(save.last_tick()));
    return std::tuple(save.origin().seed, save.origin().settings, save.files(), waiting, checkpoint);
  };
  require(inputs_of(edited) == inputs_of(sound), "a change to a save went unseen");
}

struct Scratch {
  std::string path = fs::temp_directory_path() / fmt::format("skein-fuzz-{}.db", std::random_device()());
  ~Scratch() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }
};

}  // namespace

void read(std::string_view input) {
  constexpr std::array kSound{SKEIN_SOURCE_DIR "/tests/record/format-1/run.db",
                              SKEIN_SOURCE_DIR "/tests/record/format-2/patrol.sav"};
  const char* const sound = kSound.at(take_byte(input) % kSound.size());
  const auto original = record::Recording(sound).frame(0);
  const Scratch scratch;
  fs::copy_file(sound, scratch.path, fs::copy_options::overwrite_existing);
  edit(scratch.path, input);

  const record::Recording recording(scratch.path);
  const int64_t first = recording.first_tick();
  const int64_t last = recording.last_tick();
  require(std::ssize(recording.hashes(first, last)) == last - first + 1, "a tick has no hash");
  (void)recording.commands(first, last);
  (void)recording.answers(first, last);
  (void)recording.waiting(last);
  (void)recording.files();
  recording.for_each_metrics([](const protocol::Frame&) {});
  for (const int64_t tick : recording.frame_ticks()) {
    const auto frame = recording.frame(tick);
    (void)record::first_difference(*frame, *original);
    (void)record::field_differences(*frame, *original);
    for (size_t kind = 0; kind < frame->kinds.size(); ++kind) write_rows(*frame, kind);
  }
  for (size_t kind = 0; kind < recording.schema()->kinds.size(); ++kind) {
    if (recording.schema()->kinds[kind].role != protocol::Role::log) continue;
    recording.for_each_logged(kind, [&](const protocol::Frame& frame) { write_rows(frame, kind); });
  }
  if (!recording.checkpoint_ticks().empty()) require_unharmed(recording, record::Recording(sound));
}

}  // namespace skein::fuzz
