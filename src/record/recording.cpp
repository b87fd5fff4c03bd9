#include "record/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <stdexcept>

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

constexpr int kDecimal = 10;
constexpr int kHexadecimal = 16;

uint64_t whole_number(const Database& database, std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) {
    constexpr size_t kMostShown = 20;
    throw database.damaged(fmt::format("'{}' is not a number", text.substr(0, kMostShown)));
  }
  return value;
}

std::string run_value(const Database& database, const char* key) {
  return std::string(one_row(database, key, "SELECT value FROM run WHERE key = ?", std::string_view(key)).bytes(0));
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

protocol::Command read_command(const Statement& row, const std::string& path) {
  protocol::Command command = protocol::parse_command(row.bytes(1), {path});
  command.tick = row.integer(0);
  command.place = {};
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

Recording::Recording(const std::string& path) : path_(path), database_(Database::open_to_read(path)) {
  const Database& database = *database_;
  database.execute("PRAGMA query_only = ON");
  if (one_row(database, "the header", "PRAGMA application_id").integer(0) != kApplicationId) {
    throw Fault("this is not a Skein recording", {path});
  }
  const int64_t version = one_row(database, "the header", "PRAGMA user_version").integer(0);
  if (version > kFormatVersion) {
    throw Fault(
        fmt::format("this recording is in format {}, and this release reads up to {}\nOpen it with Skein {} or later.",
                    version, kFormatVersion, run_value(database, "release")),
        {path});
  }

  read_origin();
  last_tick_ = one_row(database, "tick 0", "SELECT max(tick) FROM ticks").integer(0);
  Statement frames = database.prepare("SELECT tick FROM frames WHERE tick <= ? ORDER BY tick");
  frames.bind(last_tick_);
  while (frames.next()) frame_ticks_.push_back(frames.integer(0));
  if (frame_ticks_.empty() || frame_ticks_[0] != 0) throw database.damaged("the first frame is missing");
}

Recording::~Recording() = default;

void Recording::read_origin() {
  const Database& database = *database_;
  try {
    schema_ = std::make_shared<const protocol::Schema>(schema_from_json(run_value(database, "schema")));
  } catch (const std::invalid_argument& error) {
    throw database.damaged(fmt::format("in its schema, {}", error.what()));
  }
  origin_.release = run_value(database, "release");
  origin_.model = run_value(database, "model");
  origin_.seed = whole_number(database, run_value(database, "seed"), kDecimal);
  origin_.frame_every = static_cast<int64_t>(whole_number(database, run_value(database, "frame_every"), kDecimal));

  Statement setting = database.prepare("SELECT name, value FROM settings ORDER BY rowid");
  while (setting.next()) origin_.settings.emplace_back(setting.bytes(0), setting.bytes(1));

  Statement line = database.prepare("SELECT tick, command, file, line FROM script ORDER BY rowid");
  while (line.next()) {
    const Place place{.file = std::string(line.bytes(2)), .line = static_cast<int>(line.integer(3))};
    origin_.script.push_back({.tick = line.integer(0), .json = std::string(line.bytes(1)), .place = place});
  }
}

std::shared_ptr<const Frame> Recording::frame(int64_t tick) const {
  const Database& database = *database_;
  const auto next_stored = std::ranges::upper_bound(frame_ticks_, std::max<int64_t>(tick, 0));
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

void Recording::for_each_metrics(const Visitor& visit) const { visit_metrics(0, last_tick_, visit); }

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

std::vector<std::vector<protocol::ParamValue>> Recording::changed_params(int64_t last) const {
  std::vector<std::vector<protocol::ParamValue>> changes;
  Statement row = database_->prepare("SELECT DISTINCT tick FROM params WHERE tick BETWEEN 1 AND ? ORDER BY tick");
  row.bind(last);
  while (row.next()) {
    std::vector<protocol::ParamValue>& values = changes.emplace_back();
    for (const protocol::ParamInfo& param : schema_->params) {
      values.push_back(read_param(*database_, param, row.integer(0)));
    }
  }
  return changes;
}

std::vector<uint64_t> Recording::hashes() const {
  std::vector<uint64_t> hashes;
  Statement row = database_->prepare("SELECT tick, hash FROM ticks ORDER BY tick");
  for (int64_t tick = 0; tick <= last_tick_; ++tick) {
    if (!row.next() || row.integer(0) != tick) throw database_->damaged(fmt::format("tick {} has no hash", tick));
    hashes.push_back(whole_number(*database_, row.bytes(1), kHexadecimal));
  }
  return hashes;
}

std::vector<protocol::Command> Recording::commands() const {
  std::vector<protocol::Command> commands;
  Statement row = database_->prepare("SELECT tick, command FROM commands WHERE tick <= ? ORDER BY rowid");
  row.bind(last_tick_);
  while (row.next()) commands.push_back(read_command(row, path_));
  return commands;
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
