#include "run/csv_outputs.h"

#include <chrono>
#include <condition_variable>

#include "platform/assert.h"
#include "protocol/csv_tables.h"
#include "protocol/geojson.h"
#include "run/geojson_dump.h"
#include "run/whole_file.h"

namespace skein::run {
namespace {

using protocol::Delivery;
using protocol::Frame;
using protocol::FrameRequest;

constexpr std::chrono::milliseconds kFlushEvery{50};
constexpr size_t kLogBacklog = 64;

class MetricsOutput final : public GrowingTable {
 public:
  using GrowingTable::GrowingTable;
  [[nodiscard]] Delivery delivery() const override { return Delivery::immediate; }

 private:
  void write_header(CsvWriter& csv, const protocol::Schema& schema) const override { write_metric_names(csv, schema); }
  void write_rows(CsvWriter& csv, const Frame& frame) const override { write_metrics(csv, frame); }
};

class LogOutput final : public GrowingTable {
 public:
  LogOutput(int log, const std::string& file) : GrowingTable(file), log_(log) {}
  [[nodiscard]] Delivery delivery() const override { return Delivery::lossless; }
  [[nodiscard]] size_t backlog() const override { return kLogBacklog; }

 private:
  void write_header(CsvWriter& csv, const protocol::Schema& schema) const override {
    write_names_after_tick(csv, schema, log_);
  }
  void write_rows(CsvWriter& csv, const Frame& frame) const override { write_rows_after_tick(csv, frame, log_); }

  int log_;
};

class DumpOutput final : public protocol::Observer {
 public:
  DumpOutput(const protocol::Schema& schema, int kind, std::string file) : kind_(kind), file_(std::move(file)) {
    request_kind(whole_kind_, schema, kind);
    if (!is_geojson(file_)) return;
    check_has_shape(schema, kind);
    request_ends(whole_kind_, schema, kind);
  }
  [[nodiscard]] Delivery delivery() const override { return Delivery::immediate; }
  [[nodiscard]] std::optional<FrameRequest> request(int64_t /*tick*/) override { return std::nullopt; }
  void observe(const protocol::Update& /*update*/) override {}
  [[nodiscard]] FrameRequest closing_request() override { return whole_kind_; }

  void finish(const std::shared_ptr<const Frame>& last) override {
    if (last) write_dump(file_, *last, kind_);
  }

 private:
  int kind_;
  std::string file_;
  FrameRequest whole_kind_;
};

}  // namespace

void GrowingTable::open(const protocol::Schema& schema) {
  SKEIN_ASSERT(!csv_);
  csv_.emplace(file_);
  write_header(*csv_, schema);
  flusher_ = std::jthread([this](const std::stop_token& stop) { keep_flushing(stop); });
}

void GrowingTable::observe(const protocol::Update& update) {
  const std::scoped_lock lock(mutex_);
  SKEIN_ASSERT(csv_.has_value());
  if (flush_error_) std::rethrow_exception(flush_error_);
  write_rows(*csv_, *update.frame);
}

void GrowingTable::finish(const std::shared_ptr<const Frame>& /*last*/) {
  flusher_ = {};
  if (flush_error_) std::rethrow_exception(flush_error_);
  if (csv_) csv_->close();
}

void GrowingTable::keep_flushing(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  try {
    while (!timer.wait_for(lock, stop, kFlushEvery, [&] { return stop.stop_requested(); })) csv_->flush();
  } catch (const std::exception&) {
    flush_error_ = std::current_exception();
  }
}

void write_names_after_tick(CsvWriter& csv, const protocol::Schema& schema, int kind) {
  csv.text("tick");
  write_column_names(csv, schema, kind);
  csv.end_row();
}

void write_rows_after_tick(CsvWriter& csv, const Frame& frame, int kind) {
  const size_t rows = frame.kinds.at(kind).count;
  for (size_t row = 0; row < rows; ++row) {
    csv.integer(frame.tick);
    write_cells(csv, frame, kind, row);
    csv.end_row();
  }
}

void write_dump(const std::string& file, const Frame& frame, int kind) {
  if (is_geojson(file)) {
    write_geojson_dump(file, frame, kind);
    return;
  }
  write_csv_file(file, [&](CsvWriter& csv) {
    write_column_names(csv, *frame.schema, kind);
    csv.end_row();
    const size_t rows = frame.kinds.at(kind).count;
    for (size_t row = 0; row < rows; ++row) {
      write_cells(csv, frame, kind, row);
      csv.end_row();
    }
  });
}

std::unique_ptr<GrowingTable> metrics_output(const std::string& file) { return std::make_unique<MetricsOutput>(file); }

std::unique_ptr<GrowingTable> log_output(int log, const std::string& file) {
  return std::make_unique<LogOutput>(log, file);
}

std::unique_ptr<protocol::Observer> dump_output(const protocol::Schema& schema, int kind, const std::string& file) {
  return std::make_unique<DumpOutput>(schema, kind, file);
}

}  // namespace skein::run
