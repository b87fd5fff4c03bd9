#include "live/records.h"

#include <fmt/core.h>

#include <algorithm>

#include "serve/tables.h"

namespace skein::live {
namespace {

// What the allocator and a shared pointer add to each list.
constexpr size_t kListOverhead = 64;

size_t rows_that_fit(const protocol::Schema& schema) {
  const size_t row_bytes = kListOverhead + (schema.metrics.size() * sizeof(std::optional<double>));
  return std::max(Records::kMostBytes / row_bytes, serve::History::kMostRows);
}

size_t bytes_in(const protocol::KindFrame& log) {
  size_t bytes = kListOverhead + (log.count * sizeof(double));
  for (const auto& field : log.fields) {
    bytes += (2 * kListOverhead) + (field->numbers.size() * sizeof(double));
    for (const std::string& text : field->strings) bytes += sizeof text + text.size();
  }
  return bytes;
}

}  // namespace

void Records::add(const protocol::Frame& frame) {
  if (frame.schema != schema_) {
    schema_ = frame.schema;
    metrics_ = metrics_.until(frame.tick, rows_that_fit(*schema_));
    metrics_.expect(schema_->metrics);
  }
  metrics_.cut_from(frame.tick);
  metrics_.add(frame.tick, frame.metrics);
  cut_logs_from(frame.tick);
  add_logs(frame);
}

void Records::add_logs(const protocol::Frame& frame) {
  std::shared_ptr<protocol::Frame> rows;
  size_t bytes = sizeof(protocol::Frame) + (frame.kinds.size() * sizeof(protocol::KindFrame));
  for (size_t kind = 0; kind < frame.kinds.size(); ++kind) {
    if (schema_->kinds[kind].role != protocol::Role::log || frame.kinds[kind].count == 0) continue;
    if (!rows) rows = std::make_shared<protocol::Frame>(protocol::Frame{.tick = frame.tick, .schema = schema_});
    rows->kinds.resize(frame.kinds.size());
    rows->kinds[kind] = frame.kinds[kind];
    bytes += bytes_in(frame.kinds[kind]);
  }
  if (!rows) return;

  logged_.push_back({std::move(rows), bytes});
  logged_bytes_ += bytes;
  while (logged_bytes_ > kMostBytes && logged_.size() > 1) {
    lost_until_ = logged_.front().rows->tick;
    logged_bytes_ -= logged_.front().bytes;
    logged_.pop_front();
  }
}

void Records::cut_logs_from(int64_t tick) {
  while (!logged_.empty() && logged_.back().rows->tick >= tick) {
    logged_bytes_ -= logged_.back().bytes;
    logged_.pop_back();
  }
  if (lost_until_) lost_until_ = std::min(*lost_until_, tick - 1);
}

Records Records::until(int64_t tick) const {
  Records copy;
  copy.schema_ = schema_;
  copy.metrics_ = metrics_.until(tick, metrics_.most_rows());
  copy.logged_ = logged_;
  copy.logged_bytes_ = logged_bytes_;
  copy.lost_until_ = lost_until_;
  copy.cut_logs_from(tick + 1);
  return copy;
}

std::string Records::log_csv(const protocol::Schema& schema, int log) const {
  serve::LogCsv csv(schema, log);
  for (const Logged& logged : logged_) csv.add(*logged.rows);
  return csv.take();
}

std::string Records::gaps_in_metrics() const {
  const std::vector<serve::History::Row>& rows = metrics_.rows();
  if (rows.empty() || rows.back().tick - rows.front().tick < std::ssize(rows)) return "";
  return "The run is too long for the viewer to keep the metrics of every tick. --metrics writes them all.";
}

std::string Records::gaps_in_logs() const {
  if (!lost_until_) return "";
  return fmt::format("The viewer has kept only the rows after tick {}. --log writes them all.", *lost_until_);
}

}  // namespace skein::live
