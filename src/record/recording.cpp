#include "record/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "record/column_codec.h"
#include "record/database.h"
#include "record/format.h"
#include "record/schema_json.h"

namespace skein::record {
namespace {

using protocol::Element;
using protocol::FieldInfo;
using protocol::FieldValues;
using protocol::Frame;

// Stands on the first row of a query that must have one.
template <class... Values>
Statement one_row(const Database& database, const char* what, const std::string& sql, const Values&... values) {
  Statement row = database.prepare(sql);
  (row.bind(values), ...);
  if (!row.next() || row.is_null(0)) throw database.damaged(fmt::format("{} is missing", what));
  return row;
}

uint64_t whole_number(const Database& database, std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end())
    throw database.damaged(fmt::format("'{}' is not a number", text.substr(0, 20)));
  return value;
}

std::string run_value(const Database& database, const char* key) {
  return std::string(one_row(database, key, "SELECT value FROM run WHERE key = ?", std::string_view(key)).bytes(0));
}

double number_or_nan(const Statement& row, int column) { return row.is_null(column) ? NAN : row.number(column); }

// Readers of frames use these numbers as indexes and ids without looking.
void check_range(std::span<const double> numbers, double end) {
  if (!std::ranges::all_of(numbers, [&](double each) { return each >= 0 && each < end && each == std::floor(each); })) {
    throw std::invalid_argument("a value is out of range");
  }
}

constexpr double kIdsEnd = 0x1p53;

void check_values(const FieldInfo& field, const FieldValues& values) {
  if (field.element == Element::string) check_range(values.numbers, static_cast<double>(values.strings.size()));
  if (field.element == Element::enumeration) check_range(values.numbers, static_cast<double>(field.names.size()));
  if (field.element == Element::ref) check_range(values.numbers, kIdsEnd);
}

FieldValues read_column(const Database& database, std::string_view kind, std::string_view field, int64_t tick,
                        size_t count) {
  const Statement row = one_row(
      database, "a column",
      "SELECT numbers, strings FROM columns WHERE kind = ? AND field = ? AND tick <= ? ORDER BY tick DESC LIMIT 1",
      kind, field, tick);
  return {unpack_numbers(row.bytes(0), count),
          row.is_null(1) ? std::vector<std::string>() : unpack_strings(row.bytes(1))};
}

protocol::KindFrame read_kind(const Database& database, const protocol::KindInfo& info, int64_t tick) try {
  const Statement row =
      one_row(database, "a count", "SELECT count, next_id FROM counts WHERE tick = ? AND kind = ?", tick, info.name);
  if (row.integer(0) < 0 || row.integer(0) > UINT32_MAX) throw std::invalid_argument("the count is impossible");
  protocol::KindFrame kind;
  kind.count = static_cast<size_t>(row.integer(0));
  kind.next_id = row.integer(1);
  kind.ids = std::make_shared<const std::vector<double>>(
      read_column(database, info.name, kIdsField, tick, kind.count).numbers);
  check_range(*kind.ids, static_cast<double>(kind.next_id));
  if (std::ranges::adjacent_find(*kind.ids, std::greater_equal()) != kind.ids->end())
    throw std::invalid_argument("the ids do not rise");
  for (const FieldInfo& field : info.fields) {
    FieldValues values =
        read_column(database, info.name, field.name, tick, kind.count * static_cast<size_t>(field.width()));
    check_values(field, values);
    kind.fields.push_back(std::make_shared<const FieldValues>(std::move(values)));
  }
  return kind;
} catch (const std::invalid_argument& error) {
  throw database.damaged(fmt::format("in '{}' at tick {}, {}", info.name, tick, error.what()));
}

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
  } else {
    values.numbers.push_back(field.element == Element::ref ? static_cast<double>(row.integer(column))
                                                           : number_or_nan(row, column));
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
  std::array<char, kStart.size()> start{};
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) && std::ifstream(path).read(start.data(), start.size()) &&
         std::ranges::equal(start, kStart);
}

Recording::Recording(const std::string& path) : path_(path), database_(std::make_unique<Database>(path, path)) {
  const Database& database = *database_;
  database.execute("PRAGMA query_only = ON");
  if (one_row(database, "the header", "PRAGMA application_id").integer(0) != kApplicationId) {
    throw Fault("this is not a Skein recording", {path});
  }
  if (const int64_t version = one_row(database, "the header", "PRAGMA user_version").integer(0);
      version > kFormatVersion) {
    throw Fault(
        fmt::format("this recording is in format {}, and this release reads up to {}\nOpen it with Skein {} or later.",
                    version, kFormatVersion, run_value(database, "release")),
        {path});
  }
  read_origin();
  last_tick_ = one_row(database, "tick 0", "SELECT max(tick) FROM ticks").integer(0);
  Statement frames = database.prepare("SELECT tick FROM frames WHERE tick <= ? ORDER BY tick");
  for (frames.bind(last_tick_); frames.next();) frame_ticks_.push_back(frames.integer(0));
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
  origin_.seed = whole_number(database, run_value(database, "seed"), 10);
  origin_.frame_every = static_cast<int64_t>(whole_number(database, run_value(database, "frame_every"), 10));
  for (Statement row = database.prepare("SELECT name, value FROM settings ORDER BY rowid"); row.next();) {
    origin_.settings.emplace_back(row.bytes(0), row.bytes(1));
  }
  for (Statement row = database.prepare("SELECT tick, command, file, line FROM script ORDER BY rowid"); row.next();) {
    origin_.script.push_back(
        {row.integer(0), std::string(row.bytes(1)), {std::string(row.bytes(2)), static_cast<int>(row.integer(3))}});
  }
}

std::shared_ptr<const Frame> Recording::frame(int64_t tick) const {
  const Database& database = *database_;
  tick = *std::prev(std::ranges::upper_bound(frame_ticks_, std::max<int64_t>(tick, 0)));
  auto frame = std::make_shared<Frame>();
  visit_metrics(tick, tick, [&](const Frame& bare) { *frame = bare; });
  frame->hash =
      whole_number(database, one_row(database, "a hash", "SELECT hash FROM ticks WHERE tick = ?", tick).bytes(0), 16);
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
  bool more_nans = nan.bind(first).bind(last).next();
  Frame frame;
  frame.schema = schema_;
  frame.metrics.resize(schema_->metrics.size());
  if (row.columns() <= std::ssize(frame.metrics)) throw database_->damaged("a metric has no column");
  for (frame.tick = first; frame.tick <= last; ++frame.tick) {
    if (!row.next() || row.integer(0) != frame.tick)
      throw database_->damaged(fmt::format("tick {} has no metrics", frame.tick));
    for (int column = 1; auto& metric : frame.metrics) {
      metric = row.is_null(column) ? std::nullopt : std::optional(row.number(column));
      ++column;
    }
    for (; more_nans && nan.integer(0) == frame.tick; more_nans = nan.next()) {
      if (const auto metric = static_cast<size_t>(nan.integer(1)); metric < frame.metrics.size())
        frame.metrics[metric] = NAN;
    }
    visit(frame);
  }
}

void Recording::for_each_logged(size_t kind, const Visitor& visit) const {
  const std::vector<FieldInfo>& fields = schema_->kinds.at(kind).fields;
  Statement row =
      database_->prepare(fmt::format("SELECT * FROM {} WHERE tick <= ? ORDER BY _rowid_", log_tables(*schema_)[kind]));
  for (bool more = row.bind(last_tick_).next(); more;) {
    Frame frame;
    frame.tick = row.integer(0);
    frame.schema = schema_;
    frame.kinds.resize(schema_->kinds.size());
    std::vector<FieldValues> values(fields.size());
    for (; more && row.integer(0) == frame.tick; more = row.next(), ++frame.kinds[kind].count) {
      int column = 1;
      for (size_t field = 0; field < fields.size(); ++field) {
        if (column + fields[field].width() > row.columns()) throw database_->damaged("a log's field has no column");
        for (int i = 0; i < fields[field].width(); ++i)
          read_logged(*database_, row, column++, fields[field], values[field]);
      }
    }
    for (FieldValues& each : values)
      frame.kinds[kind].fields.push_back(std::make_shared<const FieldValues>(std::move(each)));
    visit(frame);
  }
}

std::vector<std::vector<protocol::ParamValue>> Recording::changed_params(int64_t last) const {
  std::vector<std::vector<protocol::ParamValue>> changes;
  Statement row = database_->prepare("SELECT DISTINCT tick FROM params WHERE tick BETWEEN 1 AND ? ORDER BY tick");
  for (row.bind(last); row.next();) {
    std::vector<protocol::ParamValue>& values = changes.emplace_back();
    for (const protocol::ParamInfo& param : schema_->params)
      values.push_back(read_param(*database_, param, row.integer(0)));
  }
  return changes;
}

std::vector<uint64_t> Recording::hashes() const {
  std::vector<uint64_t> hashes;
  Statement row = database_->prepare("SELECT tick, hash FROM ticks ORDER BY tick");
  for (int64_t tick = 0; tick <= last_tick_; ++tick) {
    if (!row.next() || row.integer(0) != tick) throw database_->damaged(fmt::format("tick {} has no hash", tick));
    hashes.push_back(whole_number(*database_, row.bytes(1), 16));
  }
  return hashes;
}

std::vector<protocol::Command> Recording::commands() const {
  std::vector<protocol::Command> commands;
  Statement row = database_->prepare("SELECT tick, command FROM commands WHERE tick <= ? ORDER BY rowid");
  for (row.bind(last_tick_); row.next();) commands.push_back(read_command(row, path_));
  return commands;
}

Files Recording::files() const {
  Files files;
  for (Statement row = database_->prepare("SELECT path, bytes FROM files"); row.next();)
    files.emplace(row.bytes(0), row.bytes(1));
  // With no files at all, a simulation would turn to the disk.
  if (files.empty()) throw database_->damaged("the model is missing");
  return files;
}

}  // namespace skein::record
