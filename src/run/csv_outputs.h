#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "data/csv_writer.h"
#include "protocol/observer.h"

namespace skein::run {

/// A file that grows during the run, can be watched as it does, and keeps its rows if the run fails.
/// A thread of its own flushes it, since the run may be paused or the next tick long.
class GrowingTable : public protocol::Observer {
 public:
  explicit GrowingTable(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] const std::string& file() const { return file_; }
  /// Makes or empties the file. Call it once, before the first update.
  void open(const protocol::Schema& schema);

  void observe(const protocol::Update& update) final;
  void finish(const std::shared_ptr<const protocol::Frame>& last) final;

 private:
  virtual void write_header(CsvWriter& csv, const protocol::Schema& schema) const = 0;
  virtual void write_rows(CsvWriter& csv, const protocol::Frame& frame) const = 0;
  void keep_flushing(const std::stop_token& stop);

  const std::string file_;
  std::mutex mutex_;  // Guards the next two.
  std::optional<CsvWriter> csv_;
  std::exception_ptr flush_error_;
  std::jthread flusher_;
};

/// Writes a row a tick.
[[nodiscard]] std::unique_ptr<GrowingTable> metrics_output(const std::string& file);

/// Writes a log's rows as they come, each with its tick.
[[nodiscard]] std::unique_ptr<GrowingTable> log_output(int log, const std::string& file);

/// Writes a kind's last state. The file is not touched before then, nor if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> dump_output(const protocol::Schema& schema, int kind,
                                                              const std::string& file);

/// The header, and one frame's rows, of a kind or log whose first column is the tick.
void write_names_after_tick(CsvWriter& csv, const protocol::Schema& schema, int kind);
void write_rows_after_tick(CsvWriter& csv, const protocol::Frame& frame, int kind);

/// Makes a whole file of a kind's agents in one frame.
void write_dump(const std::string& file, const protocol::Frame& frame, int kind);

}  // namespace skein::run
