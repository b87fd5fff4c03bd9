#include "record/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

#include "record/checksums.h"
#include "record/column_codec.h"
#include "record/database.h"
#include "record/format.h"
#include "record/kind_reader.h"
#include "record/schema_json.h"

namespace skein::record {
namespace {

using protocol::Element;
using protocol::FieldInfo;
using protocol::FieldValues;
using protocol::Frame;

using RunValues = std::map<std::string, std::string>;

// From the table itself, which the checksum covers, and not through its index.
RunValues read_run_values(const Database& database) {
  RunValues values;
  Statement row = database.prepare("SELECT key, value FROM run");
  while (row.next()) values.emplace(row.bytes(0), row.bytes(1));
  return values;
}

const std::string& run_value(const Database& database, const RunValues& values, const std::string& key) {
  const auto found = values.find(key);
  if (found == values.end()) throw database.damaged(key + " is missing");
  return found->second;
}

std::vector<int64_t> ticks_in(const Database& database, const char* table, int64_t last) {
  std::vector<int64_t> ticks;
  Statement row = database.prepare(fmt::format("SELECT tick FROM {} WHERE tick <= ? ORDER BY tick", table));
  row.bind(last);
  while (row.next()) ticks.push_back(row.integer(0));
  if (!std::ranges::is_sorted(ticks)) throw database.damaged(fmt::format("its {} are out of order", table));
  return ticks;
}

std::string unpack(const Database& database, std::string_view packed, const std::string& what) {
  try {
    return unpack_bytes(packed);
  } catch (const std::invalid_argument& error) {
    throw database.damaged(fmt::format("in {}, {}", what, error.what()));
  }
}

double number_or_nan(const Statement& row, int column) { return row.is_null(column) ? NAN : row.number(column); }

protocol::ParamValue read_param(const Database& database, const protocol::ParamInfo& param, int64_t tick) {
  const Statement row = one_row(
      database, "a param", "SELECT tick, value FROM params WHERE name = ? AND tick <= ? ORDER BY tick DESC LIMIT 1",
      param.name, tick);
  if (std::holds_alternative<bool>(param.initial)) return row.integer(1) != 0;
  if (std::holds_alternative<double>(param.initial)) return number_or_nan(row, 1);
  return std::string(row.bytes(1));
}

void read_logged(const Database& database, const Statement& row, int column, const FieldInfo& field,
                 FieldValues& values) {
  if (field.element == Element::string) {
    values.numbers.push_back(static_cast<double>(values.strings.size()));
    values.strings.emplace_back(row.bytes(column));
  } else if (field.element == Element::enumeration) {
    const auto name = std::ranges::find(field.names, row.bytes(column));
    if (name == field.names.end()) throw database.damaged(fmt::format("a logged '{}' has an unknown name", field.name));
    values.numbers.push_back(static_cast<double>(name - field.names.begin()));
  } else if (field.element == Element::ref) {
    values.numbers.push_back(static_cast<double>(row.integer(column)));  // NULL reads as 0, which is nil.
  } else {
    values.numbers.push_back(number_or_nan(row, column));
  }
}

// Adds one row of a log's table to the values of each of its fields.
void read_log_row(const Database& database, const Statement& row, const std::vector<FieldInfo>& fields,
                  std::vector<FieldValues>& values) {
  int column = 1;  // After the tick.
  for (size_t field = 0; field < fields.size(); ++field) {
    const int end = column + fields[field].width();
    if (end > row.columns()) throw database.damaged("a log's field has no column");
    for (; column < end; ++column) read_logged(database, row, column, fields[field], values[field]);
  }
}

// The row starts with the tick, the JSON and whether it is early.
protocol::Command read_command(const Statement& row, const std::string& path) {
  protocol::Command command{.tick = row.integer(0), .json = std::string(row.bytes(1)), .early = row.integer(2) != 0};
  if (!command.early) command.json = protocol::parse_command(command.json, {path}).json;
  return command;
}

}  // namespace

bool is_recording(const std::string& path) {
  constexpr std::string_view kStart = "SQLite format 3";
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;  // Reading a pipe would use it up.
  std::array<char, kStart.size()> start{};
  std::ifstream(path).read(start.data(), start.size());
  return std::ranges::equal(start, kStart);
}

Recording::Recording(const std::string& path) : path_(path), database_(Database::open_to_read(path)) { open(); }

Recording::Recording(std::string_view bytes, std::string name)
    : path_(std::move(name)), database_(std::make_unique<Database>(Blob{bytes}, path_)) {
  open();
}

Recording::~Recording() = default;

void Recording::open() {
  const Database& database = *database_;
  database.execute("PRAGMA query_only = ON");
  if (one_row(database, "the header", "PRAGMA application_id").integer(0) != kApplicationId) {
    throw Fault("this is not a Skein recording", {path_});
  }
  version_ = one_row(database, "the header", "PRAGMA user_version").integer(0);
  if (version_ < 1) throw database.damaged("it names no format");
  if (version_ > kFormatVersion) {
    throw Fault(
        fmt::format("this recording is in format {}, and this release reads up to {}\nOpen it with Skein {} or later.",
                    version_, kFormatVersion, run_value(database, read_run_values(database), "release")),
        {path_});
  }

  read_origin();
  first_tick_ = one_row(database, "the first tick", "SELECT min(tick) FROM ticks").integer(0);
  last_tick_ = one_row(database, "the last tick", "SELECT max(tick) FROM ticks").integer(0);
  frame_ticks_ = ticks_in(database, "frames", last_tick_);
  if (version_ > 1) checkpoint_ticks_ = ticks_in(database, "checkpoints", last_tick_);

  const auto has_first = [&](const std::vector<int64_t>& ticks) { return !ticks.empty() && ticks[0] == first_tick_; };
  if (first_tick_ < 0 || !has_first(frame_ticks_)) throw database.damaged("the first frame is missing");
  const bool can_start = origin_.starts_from_checkpoint ? has_first(checkpoint_ticks_) : first_tick_ == 0;
  if (!can_start) throw database.damaged("its start is missing");
}

void Recording::read_origin() {
  const Database& database = *database_;
  const RunValues values = read_run_values(database);
  const auto text = [&](const std::string& key) { return run_value(database, values, key); };
  try {
    schema_ = std::make_shared<const protocol::Schema>(schema_from_json(text("schema")));
  } catch (const std::invalid_argument& error) {
    throw database.damaged(fmt::format("in its schema, {}", error.what()));
  }
  origin_.release = text("release");
  origin_.model = text("model");
  origin_.seed = whole_number(database, text("seed"), kDecimal);
  origin_.frame_every = static_cast<int64_t>(whole_number(database, text("frame_every"), kDecimal));
  origin_.starts_from_checkpoint = version_ > 1 && text("start") == "checkpoint";
  if (values.contains("later_seed")) origin_.later_seed = whole_number(database, text("later_seed"), kDecimal);

  Statement setting = database.prepare("SELECT name, value FROM settings ORDER BY rowid");
  while (setting.next()) origin_.settings.emplace_back(setting.bytes(0), setting.bytes(1));
}

void Recording::check_inputs() const {
  if (version_ == 1) return;
  const Database& database = *database_;
  // One transaction, since a recorder may be adding to the file.
  database.execute("BEGIN");
  const std::string stored = run_value(database, read_run_values(database), "checksum");
  const uint64_t found = checksum_of_inputs(database);
  database.execute("END");
  if (stored != hash_text(found)) {
    throw database.damaged("its model, settings or waiting commands are not as they were written");
  }
}

std::string Recording::checkpoint(const Frame& frame) const {
  const Database& database = *database_;
  const Statement row =
      one_row(database, "a checkpoint", "SELECT state, checksum FROM checkpoints WHERE tick = ?", frame.tick);
  const std::string what = fmt::format("the checkpoint of tick {}", frame.tick);
  std::string bytes = unpack(database, row.bytes(0), what);
  if (row.bytes(1) != hash_text(checksum_of_checkpoint(frame, bytes))) {
    throw database.damaged(what + " is not as it was written");
  }
  return bytes;
}

Fault Recording::damaged(std::string_view how) const { return database_->damaged(how); }

std::shared_ptr<const Frame> Recording::frame(int64_t tick) const {
  const Database& database = *database_;
  const auto next_stored = std::ranges::upper_bound(frame_ticks_, std::max(tick, first_tick_));
  tick = *std::prev(next_stored);

  auto frame = std::make_shared<Frame>();
  visit_metrics(tick, tick, [&](const Frame& bare) { *frame = bare; });
  const Statement hash = one_row(database, "a hash", "SELECT hash FROM ticks WHERE tick = ?", tick);
  frame->hash = whole_number(database, hash.bytes(0), kHexadecimal);
  frame->stopped = one_row(database, "a frame", "SELECT stopped FROM frames WHERE tick = ?", tick).integer(0) != 0;
  frame->modules.resize(schema_->modules.size());
  for (const protocol::ParamInfo& param : schema_->params) frame->params.push_back(read_param(database, param, tick));
  for (const protocol::KindInfo& kind : schema_->kinds) frame->kinds.push_back(read_kind(database, kind, tick));
  return frame;
}

void Recording::for_each_metrics(const Visitor& visit) const { visit_metrics(first_tick_, last_tick_, visit); }

void Recording::visit_metrics(int64_t first, int64_t last, const Visitor& visit) const {
  Statement row = database_->prepare("SELECT * FROM metrics WHERE tick BETWEEN ? AND ? ORDER BY tick");
  Statement nan = database_->prepare("SELECT tick, metric FROM nan_metrics WHERE tick BETWEEN ? AND ? ORDER BY tick");
  row.bind(first).bind(last);
  nan.bind(first).bind(last);
  bool more_nans = nan.next();

  Frame frame;
  frame.schema = schema_;
  frame.metrics.resize(schema_->metrics.size());
  if (row.columns() <= std::ssize(frame.metrics)) throw database_->damaged("a metric has no column");
  for (frame.tick = first; frame.tick <= last; ++frame.tick) {
    if (!row.next() || row.integer(0) != frame.tick) {
      throw database_->damaged(fmt::format("tick {} has no metrics", frame.tick));
    }
    for (size_t metric = 0; metric < frame.metrics.size(); ++metric) {
      const int column = static_cast<int>(metric) + 1;  // After the tick.
      frame.metrics[metric] = row.is_null(column) ? std::nullopt : std::optional(row.number(column));
    }
    // SQLite stores NaN as NULL, so a second table, walked in step, says which blanks were NaN.
    while (more_nans && nan.integer(0) == frame.tick) {
      const auto metric = static_cast<size_t>(nan.integer(1));
      if (metric < frame.metrics.size()) frame.metrics[metric] = NAN;
      more_nans = nan.next();
    }
    visit(frame);
  }
}

void Recording::for_each_logged(size_t kind, const Visitor& visit) const {
  const std::vector<FieldInfo>& fields = schema_->kinds.at(kind).fields;
  const std::string table = log_tables(*schema_)[kind];
  Statement row = database_->prepare(fmt::format("SELECT * FROM {} WHERE tick <= ? ORDER BY _rowid_", table));
  row.bind(last_tick_);
  bool more = row.next();
  while (more) {
    Frame frame;
    frame.tick = row.integer(0);
    frame.schema = schema_;
    frame.kinds.resize(schema_->kinds.size());
    protocol::KindFrame& log = frame.kinds[kind];

    std::vector<FieldValues> values(fields.size());
    while (more && row.integer(0) == frame.tick) {
      read_log_row(*database_, row, fields, values);
      ++log.count;
      more = row.next();
    }
    for (FieldValues& each : values) log.fields.push_back(std::make_shared<const FieldValues>(std::move(each)));
    visit(frame);
  }
}

std::vector<uint64_t> Recording::hashes(int64_t first, int64_t last) const {
  std::vector<uint64_t> hashes;
  Statement row = database_->prepare("SELECT tick, hash FROM ticks WHERE tick >= ? ORDER BY tick");
  row.bind(first);
  for (int64_t tick = first; tick <= last; ++tick) {
    if (!row.next() || row.integer(0) != tick) throw database_->damaged(fmt::format("tick {} has no hash", tick));
    hashes.push_back(whole_number(*database_, row.bytes(1), kHexadecimal));
  }
  return hashes;
}

std::vector<protocol::Command> Recording::commands(int64_t first, int64_t last) const {
  const char* const since_format_2 = version_ == 1 ? "0, 0" : "early, typeof(data) != 'null'";
  Statement row = database_->prepare(fmt::format(
      "SELECT tick, command, {}, rowid FROM commands WHERE tick BETWEEN ? AND ? ORDER BY rowid", since_format_2));
  row.bind(first).bind(last);
  std::vector<protocol::Command> commands;
  while (row.next()) {
    protocol::Command& command = commands.emplace_back(read_command(row, path_));
    if (row.integer(3) == 0) continue;
    command.data = [&database = *database_, rowid = row.integer(4)] {
      const Statement data = one_row(database, "a command's data", "SELECT data FROM commands WHERE rowid = ?", rowid);
      return unpack(database, data.bytes(0), "a command's data");
    };
  }
  return commands;
}

std::vector<protocol::Command> Recording::waiting(int64_t tick) const {
  Statement row = database_->prepare(
      version_ == 1 ? "SELECT tick, command, 0, NULL, file, line FROM script WHERE tick > ?1 ORDER BY tick, rowid"
                    : "SELECT tick, command, early, data, file, line FROM script WHERE tick > ?1 AND known <= ?1 "
                      "ORDER BY tick, rowid");
  row.bind(tick);
  std::vector<protocol::Command> commands;
  while (row.next()) {
    protocol::Command& command = commands.emplace_back(read_command(row, path_));
    if (!row.is_null(3))
      command.data = [bytes = unpack(*database_, row.bytes(3), "a command's data")] { return bytes; };
    command.place = {.file = std::string(row.bytes(4)), .line = static_cast<int>(row.integer(5))};
  }
  return commands;
}

std::vector<protocol::HostAnswer> Recording::answers(int64_t first, int64_t last) const {
  if (version_ == 1) return {};
  Statement row =
      database_->prepare("SELECT tick, name, answer, failed FROM answers WHERE tick BETWEEN ? AND ? ORDER BY rowid");
  row.bind(first).bind(last);
  std::vector<protocol::HostAnswer> answers;
  while (row.next()) {
    answers.push_back({row.integer(0), std::string(row.bytes(1)), std::string(row.bytes(2)), row.integer(3) != 0});
  }
  return answers;
}

Files Recording::files() const {
  Files files;
  Statement row = database_->prepare("SELECT path, bytes FROM files");
  while (row.next()) files.emplace(row.bytes(0), row.bytes(1));
  // With no files at all, a simulation would turn to the disk.
  if (files.empty()) throw database_->damaged("the model is missing");
  return files;
}

}  // namespace skein::record
