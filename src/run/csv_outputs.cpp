#include "run/csv_outputs.h"

#include <chrono>

#include "protocol/csv_tables.h"

namespace skein::run {
namespace {

using protocol::Delivery;
using protocol::Frame;
using protocol::FrameRequest;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFlushEvery{100};
constexpr size_t kLogBacklog = 64;

// A file that grows during the run, and can be watched as it does.
class GrowingTable : public protocol::Observer {
 public:
  explicit GrowingTable(const std::string& file) : csv_(file) {}

  void caught_up() override {
    const auto now = Clock::now();
    if (now < next_flush_) return;
    csv_.flush();
    next_flush_ = now + kFlushEvery;
  }
  void finish(const std::shared_ptr<const Frame>& /*last*/) override { csv_.close(); }

 protected:
  CsvWriter& csv() { return csv_; }

 private:
  CsvWriter csv_;
  Clock::time_point next_flush_;
};

class MetricsOutput final : public GrowingTable {
 public:
  MetricsOutput(const protocol::Schema& schema, const std::string& file) : GrowingTable(file) {
    write_metric_names(csv(), schema);
  }
  [[nodiscard]] Delivery delivery() const override { return Delivery::immediate; }
  void observe(const protocol::Update& update) override { write_metrics(csv(), *update.frame); }
};

class LogOutput final : public GrowingTable {
 public:
  LogOutput(const protocol::Schema& schema, int log, const std::string& file) : GrowingTable(file), log_(log) {
    write_names_after_tick(csv(), schema, log);
  }
  [[nodiscard]] Delivery delivery() const override { return Delivery::lossless; }
  [[nodiscard]] size_t backlog() const override { return kLogBacklog; }
  void observe(const protocol::Update& update) override { write_rows_after_tick(csv(), *update.frame, log_); }

 private:
  int log_;
};

class DumpOutput final : public protocol::Observer {
 public:
  DumpOutput(const protocol::Schema& schema, int kind, std::string file) : kind_(kind), file_(std::move(file)) {
    request_kind(whole_kind_, schema, kind);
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

void write_csv_file(const std::string& file, const std::function<void(CsvWriter&)>& write) {
  CsvWriter csv(file);
  write(csv);
  csv.close();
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

std::unique_ptr<protocol::Observer> metrics_output(const protocol::Schema& schema, const std::string& file) {
  return std::make_unique<MetricsOutput>(schema, file);
}

std::unique_ptr<protocol::Observer> log_output(const protocol::Schema& schema, int log, const std::string& file) {
  return std::make_unique<LogOutput>(schema, log, file);
}

std::unique_ptr<protocol::Observer> dump_output(const protocol::Schema& schema, int kind, const std::string& file) {
  return std::make_unique<DumpOutput>(schema, kind, file);
}

}  // namespace skein::run
