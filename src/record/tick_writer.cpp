#include "record/tick_writer.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "platform/assert.h"
#include "record/checksums.h"
#include "record/format.h"
#include "record/schema_json.h"

namespace skein::record {
namespace {

using protocol::Element;
using protocol::Frame;

constexpr size_t kScriptColumns = 7;

// `columns` is how many the table has, in format.cpp.
Statement inserter(const Database& database, const std::string& table, size_t columns,
                   const std::string& returned = "") {
  std::string marks = "?";
  for (size_t i = 1; i < columns; ++i) marks += ",?";
  const std::string returning = returned.empty() ? "" : " RETURNING " + returned;
  return database.prepare(fmt::format("INSERT OR REPLACE INTO {} VALUES ({}){}", table, marks, returning));
}

void store_checksum(const Database& database, uint64_t checksum) {
  inserter(database, "run", 2).run("checksum", hash_text(checksum));
}

// Rows are added in the order of their ticks, so this looks no further back than the first that stays.
std::string sql_to_cut(const std::string& table, const char* tick_column, int64_t tick) {
  return fmt::format(
      "DELETE FROM {0} WHERE _rowid_ > coalesce((SELECT _rowid_ FROM {0} WHERE {1} <= {2} ORDER BY _rowid_ DESC), 0)",
      table, tick_column, tick);
}

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return false;
  if (a.empty() || &a == &b) return true;
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0;
}

bool same_bits(const protocol::FieldValues& a, const protocol::FieldValues& b) {
  return same_bits(a.numbers, b.numbers) && a.strings == b.strings;
}

bool same_bits(const protocol::ParamValue& a, const protocol::ParamValue& b) {
  const auto* const x = std::get_if<double>(&a);
  const auto* const y = std::get_if<double>(&b);
  if (x == nullptr || y == nullptr) return a == b;
  return std::bit_cast<uint64_t>(*x) == std::bit_cast<uint64_t>(*y);
}

void bind_ref(Statement& insert, double id) {
  if (id == 0) {
    insert.bind(nullptr);
  } else {
    insert.bind(static_cast<int64_t>(id));
  }
}

void bind_logged(Statement& insert, const protocol::FieldInfo& field, const protocol::FieldValues& values,
                 double number) {
  switch (field.element) {
    case Element::string: insert.bind(values.strings[static_cast<size_t>(number)]); break;
    case Element::enumeration: insert.bind(field.names[static_cast<size_t>(number)]); break;
    case Element::ref: bind_ref(insert, number); break;
    case Element::boolean:
    case Element::i32:
    case Element::u8: insert.bind(static_cast<int64_t>(number)); break;
    default: insert.bind(number);
  }
}

}  // namespace

void write_origin(const Database& database, const Origin& origin, const protocol::Schema& schema) {
  database.execute(fmt::format("PRAGMA application_id = {}", kApplicationId));
  database.execute(tables_sql(schema));
  Statement run = inserter(database, "run", 2);
  run.run("release", origin.release);
  run.run("model", origin.model);
  run.run("seed", std::to_string(origin.seed));
  run.run("frame_every", std::to_string(origin.frame_every));
  run.run("schema", schema_to_json(schema));
  run.run("start", origin.starts_from_checkpoint ? "checkpoint" : "setup");
  if (origin.later_seed) run.run("later_seed", std::to_string(*origin.later_seed));
  Statement setting = inserter(database, "settings", 2);
  for (const auto& [name, value] : origin.settings) setting.run(name, value);
  store_checksum(database, checksum_of_inputs(database));
}

void upgrade(const Database& database) {
  if (one_row(database, "the header", "PRAGMA user_version").integer(0) == kFormatVersion) return;
  database.execute(format_2_sql());
  inserter(database, "run", 2).run("start", "setup");
  store_checksum(database, checksum_of_inputs(database));
}

TickWriter::TickWriter(const Database& database, const protocol::Schema& schema)
    : database_(database),
      schema_(schema),
      file_(inserter(database, "files", 2, kSummedOfFiles)),
      script_(inserter(database, "script", kScriptColumns, kSummedOfScript)),
      answer_(inserter(database, "answers", 4)),
      checkpoint_(inserter(database, "checkpoints", 3)),
      tick_(inserter(database, "ticks", 2)),
      metrics_(inserter(database, "metrics", 1 + schema.metrics.size())),
      nan_metric_(inserter(database, "nan_metrics", 2)),
      command_(inserter(database, "commands", 5)),
      param_(inserter(database, "params", 3)),
      frame_(inserter(database, "frames", 2)),
      count_(inserter(database, "counts", 4)),
      column_(inserter(database, "columns", 5)),
      logs_(schema.kinds.size()) {
  const std::vector<std::string> tables = log_tables(schema);
  for (size_t kind = 0; kind < tables.size(); ++kind) {
    if (tables[kind].empty()) continue;
    size_t columns = 1;
    for (const protocol::FieldInfo& field : schema.kinds[kind].fields) columns += static_cast<size_t>(field.width());
    logs_[kind] = inserter(database, tables[kind], columns);
  }
}

void TickWriter::add_files(const Files& files) {
  for (const auto& [path, bytes] : files) {
    file_.bind(path).bind(Blob{bytes});
    add_to_checksum(sum_of_rows(file_));
  }
}

void TickWriter::add_to_script(const std::vector<protocol::Command>& commands, int64_t known) {
  uint64_t sum = 0;
  for (const protocol::Command& command : commands) {
    script_.bind(command.tick.value_or(1)).bind(command.json);
    script_.bind(command.place.file).bind(int64_t{command.place.line}).bind(known);
    bind_data(script_, command);
    sum += sum_of_rows(script_);
  }
  add_to_checksum(sum);
}

void TickWriter::bind_data(Statement& insert, const protocol::Command& command) {
  insert.bind(int64_t{command.early ? 1 : 0});
  if (command.data) {
    insert.bind(Blob{packer_.pack_bytes(command.data())});
  } else {
    insert.bind(nullptr);
  }
}

void TickWriter::add_to_checksum(uint64_t change) {
  if (change == 0) return;
  const std::string text(one_row(database_, "the checksum", "SELECT value FROM run WHERE key = 'checksum'").bytes(0));
  store_checksum(database_, whole_number(database_, text, kHexadecimal) + change);
}

void TickWriter::add_answers(const std::vector<protocol::HostAnswer>& answers) {
  for (const protocol::HostAnswer& answer : answers) {
    answer_.run(answer.tick, answer.name, answer.text, int64_t{answer.failed ? 1 : 0});
  }
}

void TickWriter::add_tick(const protocol::Update& update) {
  const Frame& frame = *update.frame;
  tick_.run(frame.tick, hash_text(frame.hash.value_or(0)));
  add_metrics(frame);
  for (const protocol::Outcome& outcome : update.commands) add_command(frame.tick, outcome);
  add_params(frame);
  add_logs(frame);
}

void TickWriter::add_logs(const Frame& frame) {
  for (size_t kind = 0; kind < logs_.size(); ++kind) {
    if (std::optional<Statement>& insert = logs_[kind]) add_log_rows(frame, kind, *insert);
  }
}

void TickWriter::add_metrics(const Frame& frame) {
  metrics_.bind(frame.tick);
  for (int64_t index = 0; index < std::ssize(frame.metrics); ++index) {
    const std::optional<double>& metric = frame.metrics[index];
    if (!metric) {
      metrics_.bind(nullptr);
      continue;
    }
    metrics_.bind(*metric);
    if (std::isnan(*metric)) nan_metric_.run(frame.tick, index);  // SQLite stores it as NULL, like a blank.
  }
  metrics_.run();
}

void TickWriter::add_command(int64_t tick, const protocol::Outcome& outcome) {
  command_.bind(tick).bind(outcome.command.json);
  if (outcome.error.empty()) {
    command_.bind(nullptr);
  } else {
    command_.bind(outcome.error);
  }
  bind_data(command_, outcome.command);
  command_.run();
}

void TickWriter::add_params(const Frame& frame) {
  bool changed = false;
  for (size_t i = 0; i < frame.params.size(); ++i) {
    const protocol::ParamValue& value = frame.params[i];
    if (!params_.empty() && same_bits(params_[i], value)) continue;
    changed = true;
    param_.bind(frame.schema->params[i].name).bind(frame.tick);
    if (const auto* number = std::get_if<double>(&value)) param_.run(*number);
    if (const auto* truth = std::get_if<bool>(&value)) param_.run(int64_t{*truth ? 1 : 0});
    if (const auto* text = std::get_if<std::string>(&value)) param_.run(*text);
  }
  if (changed) params_ = frame.params;
}

void TickWriter::add_log_rows(const Frame& frame, size_t kind, Statement& insert) {
  const std::vector<protocol::FieldInfo>& fields = frame.schema->kinds[kind].fields;
  for (size_t row = 0; row < frame.kinds[kind].count; ++row) {
    insert.bind(frame.tick);
    for (size_t field = 0; field < fields.size(); ++field) {
      const protocol::FieldValues& values = *frame.kinds[kind].fields[field];
      const auto width = static_cast<size_t>(fields[field].width());
      for (size_t i = 0; i < width; ++i) bind_logged(insert, fields[field], values, values.numbers[(row * width) + i]);
    }
    insert.run();
  }
}

void TickWriter::add_frame(const std::shared_ptr<const Frame>& frame) {
  if (stored_ && stored_->tick == frame->tick) return;
  frame_.run(frame->tick, int64_t{frame->stopped ? 1 : 0});
  for (size_t kind = 0; kind < frame->kinds.size(); ++kind) add_columns(*frame, kind);
  stored_ = frame;
}

void TickWriter::add_checkpoint(const Frame& frame) {
  const std::string bytes = frame.checkpoint->bytes();
  checkpoint_.run(frame.tick, hash_text(checksum_of_checkpoint(frame, bytes)), Blob{packer_.pack_bytes(bytes)});
}

void TickWriter::cut_back(int64_t tick) {
  cut_frames(tick);
  for (const char* table : {"ticks", "metrics", "nan_metrics", "params", "frames", "counts", "checkpoints"}) {
    database_.prepare(fmt::format("DELETE FROM {} WHERE tick > ?", table)).run(tick);
  }
  params_.clear();

  for (const char* table : {"commands", "answers"}) database_.execute(sql_to_cut(table, "tick", tick));
  for (const std::string& table : log_tables(schema_)) {
    if (!table.empty()) database_.execute(sql_to_cut(table, "tick", tick));
  }
  Statement cut = database_.prepare(sql_to_cut("script", "known", tick) + " RETURNING " + kSummedOfScript);
  add_to_checksum(-sum_of_rows(cut));
}

void TickWriter::cut_frames(int64_t tick) {
  if (stored_ && stored_->tick <= tick) return;
  stored_ = nullptr;  // So the next frame leaves no column out.
  Statement cut = database_.prepare("DELETE FROM columns WHERE kind = ? AND field = ? AND tick > ?");
  for (const protocol::KindInfo& kind : schema_.kinds) {
    cut.run(kind.name, kIdsField, tick);
    for (const protocol::FieldInfo& field : kind.fields) cut.run(kind.name, field.name, tick);
  }
}

void TickWriter::go_on_from(const std::shared_ptr<const Frame>& frame) {
  stored_ = frame;
  params_ = frame->params;
}

void TickWriter::add_columns(const Frame& frame, size_t kind) {
  const protocol::KindInfo& info = frame.schema->kinds[kind];
  const protocol::KindFrame& now = frame.kinds[kind];
  const protocol::KindFrame* const before = stored_ ? &stored_->kinds[kind] : nullptr;
  count_.run(frame.tick, info.name, static_cast<int64_t>(now.count), now.next_id);
  if (before == nullptr || !same_bits(*before->ids, *now.ids)) {
    column_.run(info.name, kIdsField, frame.tick, nullptr, Blob{packer_.pack(*now.ids)});
  }
  for (size_t field = 0; field < info.fields.size(); ++field) {
    SKEIN_ASSERT(now.fields[field] != nullptr);
    const protocol::FieldValues& values = *now.fields[field];
    if (before != nullptr && same_bits(*before->fields[field], values)) continue;
    column_.bind(info.name).bind(info.fields[field].name).bind(frame.tick);
    if (values.strings.empty()) {
      column_.bind(nullptr);
    } else {
      column_.bind(Blob{packer_.pack(values.strings)});
    }
    column_.run(Blob{packer_.pack(values.numbers)});
  }
}

}  // namespace skein::record
