#include "cli/csv_outputs.h"

#include <chrono>

#include "protocol/csv_tables.h"

namespace skein::cli {
namespace {

using protocol::Delivery;
using protocol::Frame;
using protocol::FrameRequest;
using Clock = std::chrono::steady_clock;

// A file that grows during the run, and can be watched as it does.
class GrowingTable : public protocol::Observer {
 public:
  explicit GrowingTable(const std::string& file) : csv_(file) {}

  void caught_up() override {
    const auto now = Clock::now();
    if (now < next_flush_) return;
    csv_.flush();
    next_flush_ = now + std::chrono::milliseconds(100);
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
    write_column_names(csv().text("tick"), schema, log);
    csv().end_row();
  }
  [[nodiscard]] Delivery delivery() const override { return Delivery::lossless; }
  [[nodiscard]] size_t backlog() const override { return 64; }
  void observe(const protocol::Update& update) override {
    const Frame& frame = *update.frame;
    for (size_t row = 0; row < frame.kinds.at(log_).count; ++row) {
      write_cells(csv().integer(frame.tick), frame, log_, row);
      csv().end_row();
    }
  }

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
    if (!last) return;
    CsvWriter csv(file_);
    write_column_names(csv, *last->schema, kind_);
    csv.end_row();
    for (size_t row = 0; row < last->kinds.at(kind_).count; ++row) {
      write_cells(csv, *last, kind_, row);
      csv.end_row();
    }
    csv.close();
  }

 private:
  int kind_;
  std::string file_;
  FrameRequest whole_kind_;
};

}  // namespace

std::unique_ptr<protocol::Observer> metrics_output(const protocol::Schema& schema, const std::string& file) {
  return std::make_unique<MetricsOutput>(schema, file);
}

std::unique_ptr<protocol::Observer> log_output(const protocol::Schema& schema, int log, const std::string& file) {
  return std::make_unique<LogOutput>(schema, log, file);
}

std::unique_ptr<protocol::Observer> dump_output(const protocol::Schema& schema, int kind, const std::string& file) {
  return std::make_unique<DumpOutput>(schema, kind, file);
}

}  // namespace skein::cli
